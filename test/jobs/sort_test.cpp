#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <numeric>
#include <random>

#include "jobs/shuffle/shuffle.h"
#include "shared/sort/merger.h"
#include "shared/sort/sorter.h"
#include "shared/source/guarded_sources.h"
#include "shared/store/directory_store.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

GuardedSources no_sources(Reach::sections);

class Attempt final : public TaskContext {
 public:
  Attempt(Store& store, size_t memory_bytes, uint64_t number)
      : TaskContext({.store = store, .memory_bytes = memory_bytes, .sources = no_sources},
                    {.number = number}) {}

  void advance(uint64_t /*rows*/) override {}
};

// Keys of which none is a proper prefix of another.
Lines make_heads(const std::string& shape, size_t count) {
  std::mt19937 random(count);
  Lines heads;
  for (size_t i = 0; i < count; ++i) {
    std::string head;
    if (shape == "random bytes") {
      for (int n = 0; n < 11; ++n) head += static_cast<char>(random());
    } else if (shape == "few letters") {
      for (size_t n = random() % 20; n > 0; --n) head += "a\xFF"[random() % 2];
    } else if (shape == "long shared start") {
      head = std::string(300, 'p') + std::to_string(random() % 500);
    } else if (shape == "skewed") {
      head = std::to_string(random() % 10 == 0 ? random() % 1000 : 5);
    } else {
      head = fmt::format("{:09}", shape == "ascending" ? i : count - i);
    }
    heads.push_back(head + '\0');
  }
  return heads;
}

auto shapes() {
  return Catch::Generators::values<std::string>(
      {"random bytes", "few letters", "long shared start", "skewed", "ascending", "descending"});
}

// Enough entries for many blocks.
DataFile write_run(Store& store) {
  Attempt attempt(store, 16 << 20, 1);
  Sorter sorter(attempt, 0, attempt.memory_bytes(), /*sample_tails=*/true);
  for (const std::string& head : make_heads("random bytes", 30'000))
    sorter.add(head, head.size(), "value");
  std::vector<DataFile> runs;
  sorter.finish(runs);
  return runs.at(0);
}

// The file that reading to the end blames.
std::string blamed_file(RunReader& reader) {
  try {
    for (bool more = reader.first(); more;) more = reader.next();
  } catch (const Error& error) {
    CHECK(error.kind() == ErrorKind::corrupt);
    return error.subject();
  }
  return "none";
}

}  // namespace

TEST_CASE("the radix sort agrees with a stable comparison sort") {
  const std::string shape = GENERATE(shapes());
  for (const size_t count : {0, 1, 24, 25, 5000}) {
    CAPTURE(shape, count);
    std::string keys;
    std::vector<SortItem> items;
    for (const std::string& head : make_heads(shape, count)) {
      items.push_back({.offset = static_cast<uint32_t>(keys.size()),
                       .size = static_cast<uint32_t>(head.size())});
      keys += head + "\xAA\x55";
    }
    keys.append(8, '\xAA');
    for (SortItem& item : items) item.prefix = prefix_at(keys.data(), item, 0);

    std::vector<SortItem> expected = items;
    std::ranges::stable_sort(expected, {}, [&](const SortItem& item) {
      return std::string_view(keys).substr(item.offset, item.size);
    });
    std::vector<SortItem> spare(count);
    radix_sort(keys.data(), items, spare);
    CHECK(std::ranges::equal(items, expected, {}, &SortItem::offset, &SortItem::offset));
  }
}

TEST_CASE("with tiny memory, runs merge in several passes into even, sorted shares") {
  const std::string shape = GENERATE(shapes());
  CAPTURE(shape);
  const TemporaryDirectory directory;
  DirectoryStore store(directory.path());

  Attempt map(store, 8 << 10, 1);
  Sorter sorter(map, 0, map.memory_bytes(), /*sample_tails=*/true);
  Lines expected;
  for (const std::string& head : make_heads(shape, 6000)) {
    const std::string key = fmt::format("{}{:05}", head, expected.size());
    // One value is larger than both the memory and a block.
    const std::string value(expected.size() == 99 ? 70'000 : expected.size() % 90, 'v');
    sorter.add(key, head.size(), value);
    expected.push_back(key + value);
  }
  std::ranges::sort(expected);
  std::vector<DataFile> runs;
  std::vector<Sample> samples = sorter.finish(runs);
  REQUIRE(runs.size() > 64);

  thin_samples(samples, 4);
  Lines cuts;
  for (size_t i = 1; i < samples.size(); ++i) cuts.push_back(samples[i].key);
  Lines merged;
  Attempt reduce(store, 64 << 10, 2);
  for (const KeyRange& range : ranges_between(cuts)) {
    const size_t before = merged.size();
    for (Merger entries = merge_runs(runs, range, reduce); entries.next();)
      merged.push_back(std::string(entries.key()).append(entries.value()));
    CHECK(merged.size() - before < expected.size() / 2);
  }
  CHECK(!reduce.file_names().empty());
  CHECK(std::ranges::equal(merged, expected));
}

TEST_CASE("a damaged run is blamed by name, and never read as a shorter one") {
  const TemporaryDirectory directory;
  DirectoryStore store(directory.path());
  const DataFile run = write_run(store);
  RunReader reader(store, run, {});

  SECTION("a flipped byte") { flip_middle_byte(directory / run.name); }
  SECTION("a read that is cut short") {
    std::filesystem::resize_file(directory / run.name, run.bytes / 2);
  }
  CHECK(blamed_file(reader) == run.name);
}

}  // namespace sidekey::test
