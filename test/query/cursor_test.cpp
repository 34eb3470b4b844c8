// Several cursors on one connection.
#include "client/cursor.h"

#include <catch2/catch_test_macros.hpp>

#include "test/support/errors.h"
#include "test/support/mirrored_table.h"

namespace sidekey::test {
namespace {

constexpr size_t cursor_rows = 3000;

void load_all_as(MirroredTable& table, const std::string& value) {
  std::vector<RowChange> rows;
  rows.reserve(cursor_rows);
  for (size_t row = 0; row < cursor_rows; ++row)
    rows.push_back({fmt::format("r{:05}", row), {value}});
  table.load({"cf:v"}, rows, {}, /*replace=*/true);
}

// Its pages are small, so most are read long after the first.
std::unique_ptr<Cursor> open_in_small_pages(MirroredTable& table) {
  return std::make_unique<Cursor>(table.node().client(), "t",
                                  QueryRequest{.columns = {"v"}, .rows_max = 1});
}

}  // namespace

TEST_CASE("each open cursor keeps its own version of a table, while that is replaced") {
  MirroredTable table;
  const Names values{"first", "second", "third"};
  std::vector<std::unique_ptr<Cursor>> cursors;
  for (const std::string& value : values) {
    load_all_as(table, value);
    cursors.push_back(open_in_small_pages(table));
    REQUIRE_FALSE(cursors.back()->summary().matches == cursor_rows);
  }
  table.drop();

  for (size_t row = 0; row < cursor_rows; ++row) {
    for (size_t i = 0; i < cursors.size(); ++i) {
      const ResultRow* found = cursors[i]->next();
      REQUIRE(found != nullptr);
      REQUIRE(found->cells.at(0).bytes == values[i]);
    }
  }
  for (const auto& cursor : cursors) CHECK(cursor->next() == nullptr);
}

TEST_CASE("a connection refuses one cursor too many, until another is closed") {
  MirroredTable table;
  load_all_as(table, "only");
  // A cursor that fails to open gives its number back.
  error_of([&] { Cursor(table.node().client(), "missing", {}); });
  std::vector<std::unique_ptr<Cursor>> cursors;
  while (cursors.size() < 63) cursors.push_back(open_in_small_pages(table));
  CHECK(std::string_view(error_of([&] { open_in_small_pages(table); }).what())
            .contains("at most 63"));

  cursors.erase(cursors.begin() + 10);
  CHECK(open_in_small_pages(table)->count() == cursor_rows);
  CHECK(cursors.back()->count() == cursor_rows);
}

}  // namespace sidekey::test
