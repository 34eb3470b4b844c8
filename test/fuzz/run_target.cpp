// The runs of a sort. An input starts with the range to read. An even choice goes on with
// blocks, which get the checksums that they need; an odd one with entries to write.
#include <map>

#include "shared/sort/run_reader.h"
#include "shared/sort/run_writer.h"
#include "test/fuzz/memory_store.h"
#include "test/fuzz/sample.h"
#include "test/fuzz/target.h"

namespace sidekey::fuzz {
namespace {

using Entries = std::map<std::string, std::string>;

Entries read_run(Store& store, const WrittenRun& run, const KeyRange& range) {
  Entries entries;
  RunReader reader(store, slice_of(run.file, run.index(), range), range, /*window_bytes=*/1000);
  for (bool more = reader.first(); more; more = reader.next()) {
    invariant(reader.shared() <= reader.key().size(), "a key shares no more than it has");
    entries.emplace(reader.key(), reader.value());
  }
  return entries;
}

WrittenRun write_run(Store& store, const Entries& entries) {
  RunWriter writer(store, "run", RunMarks::at_blocks);
  std::string_view before;
  for (const auto& [key, value] : entries) {
    const std::string padded = key + value + std::string(padding_bytes, '\0');
    const std::string_view bytes = padded;
    writer.add(bytes.substr(0, key.size()), common_prefix(std::exchange(before, key), key),
               bytes.substr(key.size(), value.size()));
  }
  return writer.finish();
}

void take_file(ByteReader in, const KeyRange& range) {
  std::string file;
  while (!in.empty()) {
    std::string block(in.sized());
    seal(block);
    file += block;
  }
  MemoryStore store;
  store.put("run", file);
  try {
    read_run(store, {.file = {.name = "run", .bytes = file.size()}}, range);
  } catch (const Error& error) {
    invariant(error.kind() != ErrorKind::corrupt || error.subject() == "run",
              "damage names the run, so that its task is run again");
    throw;
  }
}

// A byte after each value says how often it repeats, so that short inputs fill several blocks.
void take_entries(ByteReader in, const KeyRange& range) {
  Entries entries;
  while (!in.empty()) {
    std::string& value = entries[std::string(in.sized())];
    value = in.sized();
    for (int doublings = in.fixed<uint8_t>() % 16; doublings > 0 && value.size() < 50'000;
         --doublings)
      value += value;
  }
  must_succeed([&] {
    MemoryStore store;
    const WrittenRun run = write_run(store, entries);
    std::erase_if(entries, [&](const auto& entry) { return !holds(range, entry.first); });
    invariant(read_run(store, run, range) == entries, "a run gives back the entries of a range");
  });
}

void take_run_input(unsigned choice, std::string_view input) {
  ByteReader in(input);
  const KeyRange range{.start = std::string(in.sized()), .end = std::string(in.sized())};
  (choice % 2 == 0 ? take_file : take_entries)(in, range);
}

// What the writer makes of entries that fill one block, without its checksums.
std::string file_seed(const Entries& entries) {
  MemoryStore store;
  const std::string file = store.get(write_run(store, entries).file.name);
  return "0" + sized({"a", "", file.substr(0, file.size() - sizeof(uint64_t))});
}

std::vector<std::string> run_seeds() {
  return {file_seed({{"a", "1"}, {"abcdefghijk", ""}, {"abcdefghijz", "3"}}),
          file_seed({{"b", std::string(300, 'x')}, {"bc", std::string(200, 'y')}}),
          "1" + sized({"ab", "c", "a", "xy"}) + "\x0F" + sized({"ab", "z"}) + "\x0F" +
              sized({"abc", "z"}) + "\x01" + sized({"c", "w"}) + "\x0F"};
}

}  // namespace

const Target run_target{.name = "run", .take = take_run_input, .seeds = run_seeds};

}  // namespace sidekey::fuzz
