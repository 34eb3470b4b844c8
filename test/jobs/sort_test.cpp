#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <numeric>
#include <random>
#include <ranges>

#include "shared/codec/ordered.h"
#include "shared/sort/merger.h"
#include "shared/sort/sorter.h"
#include "shared/store/directory_store.h"
#include "test/support/lone_attempt.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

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
    } else if (shape == "short numbers") {
      append_with(head, ordered_word_bytes_max, [&](char* out) {
        return put_ordered_word(out, static_cast<int>(random() % 70'000) - 300);
      });
    } else if (shape == "too wide to narrow") {
      for (int n = 0; n < 7; ++n) head += static_cast<char>(random());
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
  return Catch::Generators::values<std::string>({"random bytes", "few letters", "long shared start",
                                                 "short numbers", "too wide to narrow", "skewed",
                                                 "ascending", "descending"});
}

// Enough entries for many blocks.
DataFile write_run(Store& store) {
  LoneAttempt attempt(store, 16 << 20, 1);
  Sorter sorter(attempt, 0, attempt.memory_bytes(), /*sample_tails=*/true);
  for (const std::string& head : make_heads("random bytes", 30'000))
    sorter.add(head, head.size(), "value");
  std::vector<DataFile> runs;
  sorter.finish(runs, 1);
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

TEST_CASE("the sort agrees with a stable comparison sort") {
  const std::string shape = GENERATE(shapes());
  for (const size_t count : {0, 1, 8, 9, 300, 20'000}) {
    CAPTURE(shape, count);
    SortBuffer buffer(16 << 20);
    std::vector<std::pair<std::string, std::string>> expected;
    for (const std::string& head : make_heads(shape, count)) {
      // Tails that descend show that they take no part in the order.
      const std::string tail = std::to_string(count - expected.size());
      buffer.add(head + tail, head.size(), "\xAA");
      expected.emplace_back(head, head + tail);
    }
    std::ranges::stable_sort(expected, {}, [](const auto& each) { return each.first; });
    Lines sorted;
    buffer.gather(buffer.sort(), [&](std::string_view key, std::string_view /*value*/) {
      sorted.emplace_back(key);
    });
    CHECK(std::ranges::equal(sorted, expected | std::views::values));
  }
}

TEST_CASE("the picked samples of many tasks are spread as their keys are") {
  std::vector<Sample> all;
  std::mt19937_64 random(1);
  for (int task = 0; task < 2000; ++task) {
    std::vector<Sample> own;
    own.reserve(100);
    for (int key = 0; key < 100; ++key)
      own.push_back({.key = fmt::format("{:02}", key), .weight = 1000});
    all.append_range(pick_samples(own, 8, random()));
  }
  for (const char* key : {"00", "50", "99"}) {
    const auto count = std::ranges::count(all, key, &Sample::key);
    CHECK((count > 110 && count < 210));
  }
}

TEST_CASE("with tiny memory, runs merge in several passes into even, sorted shares") {
  const std::string shape = GENERATE(shapes());
  CAPTURE(shape);
  const TemporaryDirectory directory;
  DirectoryStore store(directory.path());

  LoneAttempt map(store, 8 << 10, 1);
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
  const SortedRuns sorted = sorter.finish(runs, 1);
  REQUIRE(runs.size() > 50);

  Lines merged;
  LoneAttempt reduce(store, 8 << 10, 2);
  for (const KeyRange& range : even_ranges(sorted.samples, 4)) {
    std::vector<RunSlice> slices;
    for (const auto& [run, index] : std::views::zip(runs, sorted.indexes))
      if (const RunSlice slice = slice_of(run, index, range); slice.bytes > 0)
        slices.push_back(slice);
    const size_t before = merged.size();
    for (Merger entries = merge_slices(slices, range, reduce); entries.next();)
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
  RunReader reader(store, slice_of(run, {}, {}), {}, 100 << 10);

  SECTION("a flipped byte") { flip_middle_byte(directory / run.name); }
  SECTION("a read that is cut short") {
    std::filesystem::resize_file(directory / run.name, run.bytes / 2);
  }
  CHECK(blamed_file(reader) == run.name);
}

}  // namespace sidekey::test
