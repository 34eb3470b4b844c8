#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <numeric>
#include <random>

#include "jobs/profile/column_sketch.h"

namespace sidekey {
namespace {

// Each of `parts` sketches takes a stretch of the cells, and a last one merges them.
ColumnProfile profile_of(Type type, const Column& cells, size_t parts) {
  const ColumnDef column{.name = "cf:c", .type = type};
  std::vector<uint32_t> rows(cells.size());
  std::ranges::iota(rows, 0);
  ColumnSketch whole(column);
  for (size_t part = 0; part < parts; ++part) {
    ColumnSketch sketch(column);
    const size_t first = part * rows.size() / parts;
    sketch.add(cells, std::span(rows).subspan(first, ((part + 1) * rows.size() / parts) - first));
    const std::string stored = sketch.serialise();
    CHECK(stored.size() < ColumnSketch::memory_bytes_max / 2);
    whole.merge(stored);
  }
  return whole.profile();
}

}  // namespace

TEST_CASE("merged sketches count values within 3%, and few values exactly") {
  const int64_t values = GENERATE(1, 30, 1024, 1025, 5000, 40'000, 100'000, 300'000);
  const size_t parts = GENERATE(1, 7);
  CAPTURE(values, parts);
  // Every value once, and one of them a third of the time.
  std::vector<int64_t> words(values);
  std::ranges::iota(words, -5);
  words.insert(words.end(), (values / 2) + 1, -5);
  std::ranges::shuffle(words, std::mt19937(values));
  Column cells{.form = Form::word};
  for (const int64_t word : words) cells.push(Cell::of(word));
  cells.push({});

  const ColumnProfile profile = profile_of({.kind = TypeKind::int64}, cells, parts);
  const int64_t error = std::abs(static_cast<int64_t>(profile.cardinality) - values);
  CHECK(error <= (values <= 1024 ? 0 : values * 3 / 100));
  CHECK(profile.present == words.size());
  CHECK(profile.min == "-5");
  CHECK(profile.max == std::to_string(values - 6));
  CHECK(profile.commonest == "-5");
  const uint64_t commonest_rows = std::ranges::count(words, -5);
  CHECK(profile.commonest_rows <= commonest_rows);
  CHECK(profile.commonest_rows >= commonest_rows - (words.size() / 512));
}

TEST_CASE("a sketch takes the zeros as one value, and tells long texts apart by their ends") {
  Column numbers{.form = Form::word};
  for (const double value : {0.0, -0.0, std::numeric_limits<double>::quiet_NaN(), -1.5})
    numbers.push(Cell::of(word_of_double(value)));
  const ColumnProfile floating = profile_of({.kind = TypeKind::float64}, numbers, 2);
  CHECK(floating.cardinality == 3);
  CHECK(floating.min == "-1.5");
  CHECK(floating.max == "NaN");

  Column texts;
  const std::string start(63, 'a');
  for (const std::string& text : {start + "\u00e9 one", start + "\u00e9 two", std::string()})
    texts.push(Cell::of(text));
  const ColumnProfile text = profile_of({}, texts, 3);
  CHECK(text.cardinality == 3);
  CHECK(text.min.empty());
  CHECK(text.max == start + "...");
}

}  // namespace sidekey
