// The runs of a sort. An input starts with the range to read. An even choice goes on with a
// directory and blocks, which get the checksums that they need; an odd one with entries to write.
#include <map>

#include "shared/sort/run.h"
#include "test/fuzz/memory_store.h"
#include "test/fuzz/sample.h"
#include "test/fuzz/target.h"

namespace sidekey::fuzz {
namespace {

using Entries = std::map<std::string, std::string>;

Entries read_run(Store& store, const DataFile& run, const KeyRange& range) {
  Entries entries;
  RunReader reader(store, run, range);
  if (reader.memory_bytes() == 0) return entries;
  for (bool more = reader.first(); more; more = reader.next()) {
    invariant(reader.shared() <= reader.key().size(), "a key shares no more than it has");
    entries.emplace(reader.key(), reader.value());
  }
  return entries;
}

DataFile write_run(Store& store, const Entries& entries) {
  RunWriter writer(store, "run");
  std::string_view before;
  for (const auto& [key, value] : entries)
    writer.add(key, common_prefix(std::exchange(before, key), key), value);
  return writer.finish();
}

void take_file(ByteReader in, const KeyRange& range) {
  std::string directory(in.sized());
  std::string file;
  while (!in.empty()) {
    std::string block(in.sized());
    seal(block);
    file += block;
  }
  seal(directory);
  file += directory;
  append_fixed<uint64_t>(file, directory.size());
  MemoryStore store;
  store.put("run", file);
  try {
    read_run(store, {.name = "run", .bytes = file.size()}, range);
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
    const DataFile run = write_run(store, entries);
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
  const std::string file = store.get(write_run(store, entries).name);
  constexpr size_t word = sizeof(uint64_t);
  const auto directory = load<uint64_t>(&file[file.size() - word]);
  const size_t block = file.size() - word - directory;
  return "0" + sized({"a", "", file.substr(block, directory - word), file.substr(0, block - word)});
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
