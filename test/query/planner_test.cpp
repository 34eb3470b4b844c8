#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "client/cursor.h"
#include "test/support/errors.h"
#include "test/support/mirrored_table.h"

namespace sidekey::test {
namespace {

// c1 and `lone` are selective; `kept` is covered by c123; `plain` is in no index.
void make_indexed_table(MirroredTable& table) {
  table.create({{"cf"}});
  std::vector<RowChange> rows;
  for (int row = 0; row < 8000; ++row) {
    RowChange& change = rows.emplace_back(fmt::format("r{:04}", row));
    for (const int period : {200, 3, 7, 11, 13, 499})
      change.cells.emplace_back(fmt::format("{:03}", row % period));
  }
  table.load({"cf:c1", "cf:c2", "cf:c3", "cf:kept", "cf:plain", "cf:lone"}, rows);
  table.build({.indexes = "c123=>cf:[c1],[c2],[c3]#lone=>cf:[lone]", .covered = "c123=>cf:[kept]"});
}

// In the reference's notation: each {column} holds 001, and each [column] is at most that.
std::string filter_of(std::string_view pattern) {
  std::string filter;
  for (const char c : pattern) {
    if (c == '{' || c == '[')
      filter += "SingleColumnValueFilter('cf','";
    else if (c == '}' || c == ']')
      filter += fmt::format("',{},'binary:001',true,true)", c == '}' ? "=" : "<=");
    else
      filter += c;
  }
  return filter;
}

QueryPage ask(MirroredTable& table, const QueryRequest& request) {
  Cursor query(table.node().client(), "t", request);
  query.count();
  return query.summary();
}

void check_reason(MirroredTable& table, QueryRequest request, const std::string& path, bool used,
                  const std::string& reason) {
  request.explain = true;
  const std::vector<PlanNote> notes = ask(table, request).notes;
  const auto note = std::ranges::find(notes, path, &PlanNote::path);
  REQUIRE(note != notes.end());
  CAPTURE(request.where.text, path, note->reason, reason);
  CHECK(note->used == used);
  CHECK(note->reason.contains(reason));
}

// `text` is a condition in SQL, or an HBase filter.
std::string refusal_of(MirroredTable& table, const std::string& text) {
  try {
    ask(table,
        text.contains("Filter") ? QueryRequest{.filter = text} : QueryRequest{.where = text});
  } catch (const Error& error) {
    CHECK(error.kind() == ErrorKind::invalid);
    return error.what();
  }
  return "it was answered";
}

}  // namespace

TEST_CASE("indexes serve what HBase's rules on AND, OR and covering say, and an OR across two") {
  MirroredTable table;
  make_indexed_table(table);
  const std::vector<std::tuple<std::string, Names, bool>> cases{
      {"{c1} AND {c2} AND {c3}", {"c123"}, true},
      {"{c1} AND {c2}", {"c123"}, true},
      {"{c1} AND {c3}", {"c123"}, true},
      {"{c1}", {"c123"}, true},
      {"{c2} AND {c3}", {}, false},
      {"{c2}", {}, false},
      {"{c3}", {}, false},
      {"{c1} AND {kept}", {"c123"}, true},
      {"{c1} AND {plain}", {"c123"}, false},
      {"{c1} AND {c2} AND {plain}", {"c123"}, false},
      {"{c1} AND {c2} AND [c3]", {"c123"}, true},
      {"{c1} OR [c1] OR {c1}", {"c123"}, true},
      {"{c1} OR {plain}", {}, false},
      {"({c1} AND {c2}) OR ({plain})", {}, false},
      {"{c1} OR {lone}", {"c123", "lone"}, false},
      {"{plain} AND ({c1} OR {lone})", {"c123", "lone"}, false},
  };
  for (const auto& [pattern, indexes, covered] : cases) {
    CAPTURE(pattern);
    QueryRequest request{.columns = {"_row", "kept"}, .filter = filter_of(pattern)};
    const QueryPage chosen = ask(table, request);
    CHECK(chosen.indexes == indexes);
    CHECK((chosen.rows_read == 0) == covered);
    CHECK((chosen.rows_read < 100) == !indexes.empty());
    request.no_index = true;
    CHECK(chosen.matches == ask(table, request).matches);
  }
}

TEST_CASE("the planner scans where that is cheaper, and explains each index") {
  MirroredTable table;
  make_indexed_table(table);
  const QueryRequest few{.where = "c1 = '001'"};
  const QueryRequest most{.where = "c1 > '001'"};
  CHECK(ask(table, few).indexes == Names{"c123"});
  CHECK(ask(table, most).indexes.empty());

  check_reason(table, most, "c123", false, "would cost more than a scan");
  check_reason(table, most, "(scan)", true, "about 8000 rows");
  check_reason(table, few, "c123", true, "fetched from the table");
  check_reason(table, few, "lone", false, "does not test its leading column, cf:lone");
  check_reason(table, {.where = "c1 != '001'"}, "c123", false, "does not bound its leading column");
  check_reason(table, {.where = "c1 = '001' OR lone = '001'"}, "lone", true, "one side of an OR");
  check_reason(table, {.where = few.where, .no_index = true}, "c123", false, SETTING("no-index"));
  const QueryRequest both{.where = "c1 = '001' AND lone < '400'", .columns = {"lone"}};
  check_reason(table, both, "lone", false, "would cost more than c123");
  check_reason(table, {.where = few.where, .columns = {"kept"}}, "c123", true, "cover the query");
  table.erase({"r0001", "r0002"});
  check_reason(table, few, "c123", true, "2 changed rows");
  table.set_state("c123", IndexState::unusable);
  check_reason(table, few, "c123", false, "it is UNUSABLE");
  const Error unusable = error_of([&] { ask(table, {.use_index = "c123"}); });
  CHECK(std::string_view(unusable.what()).contains("UNUSABLE"));
}

TEST_CASE("a row that several ranges, indexes, segments and layers all name is given once") {
  MirroredTable table;
  make_indexed_table(table);
  const auto rewrite_first_rows = [&](const Text& c2) {
    table.put({"cf:c2"}, {{"r0001", {c2}}, {"r0002", {c2}}, {"r0004", {c2}}});
  };
  rewrite_first_rows("002");
  table.update();
  rewrite_first_rows({});

  const RowTest in_either = [](const ModelRow& row) {
    return row["cf:c1"] == "001" || row["cf:lone"] == "001";
  };
  CHECK(table.check({.where = "c1 = '001' OR lone = '001'"}, in_either).indexes.size() == 2);
  const std::vector<std::pair<std::string, RowTest>> cases{
      {"c1 IN ('001', '001')", [](const ModelRow& row) { return row["cf:c1"] == "001"; }},
      {"c1 < '005' OR c1 > '003'", [](const ModelRow&) { return true; }},
      {"c1 = '001' AND NOT c2 = '000'",
       [](const ModelRow& row) {
         return row["cf:c1"] == "001" && row["cf:c2"].value_or("000") != "000";
       }},
      {"c1 = '001' AND c2 > '000' AND c3 = '005'",
       [](const ModelRow& row) {
         return row["cf:c1"] == "001" && row["cf:c2"] > "000" && row["cf:c3"] == "005";
       }},
  };
  for (const auto& [where, test] : cases)
    for (const std::string column : {"cf:kept", "cf:plain"})
      table.check_exact({.where = where, .columns = {"_row", column}}, "c123", test);
}

TEST_CASE("a bad condition or filter gets an error that points at the place") {
  MirroredTable table;
  table.load({"cf:s", "cf:n"}, {{"r", {"x", "1"}}}, {{"n", {.kind = TypeKind::int32}}});
  // The place is marked with @.
  const std::vector<std::pair<std::string, std::string>> cases{
      {"s = @", "expected a number, or text"},
      {"s = @'open", "never closed"},
      {"s = 'x' AND @nope = 1", "no column 'nope'"},
      {"(s = 'x'@", "expected ')'"},
      {"s = 'x' @n = 1", "expected AND, OR or the end"},
      {"n = @'one'", "cannot be compared"},
      {"n @LIKE '1%'", "LIKE needs text"},
      {"s = @NULL", "IS NULL"},
      {"PrefixFilter('a') AND @PageFilter(1)", "'PageFilter' is not supported"},
      {"PrefixFilter('a') OR @", "expected a filter"},
      {"PrefixFilter(@a)", "single quotes"},
      {"RowFilter(@~, 'binary:a')", "expected =, !="},
      {"RowFilter(=, @'a')", "expected binary:"},
      {"SingleColumnValueFilter('cf', 's', <, @'substring:a')", "only = and !="},
      {"SingleColumnValueFilter('cf', 's', =, @'regexstring:(')", "not a regular expression"},
      {"SingleColumnValueFilter(@'f', 's', =, 'binary:a')", "no family 'f'"},
      {"SingleColumnValueFilter('cf', 'n', =, @'binaryprefix:1')", "is not text"},
      {"SingleColumnValueFilter('cf', 's', =, 'binary:a', true@)", "expected ','"},
  };
  for (auto [text, problem] : cases) {
    const size_t place = text.find('@');
    text.erase(place, 1);
    const std::string message = refusal_of(table, text);
    CAPTURE(message, problem);
    CHECK(message.contains(problem));
    CHECK(message.ends_with(fmt::format("\n  {}\n  {}^", text, std::string(place, ' '))));
  }
}

TEST_CASE("a condition that nests as deep as is allowed reaches a worker whole") {
  MirroredTable table;
  table.create({{"cf"}});
  table.put({"cf:q"}, {{"r", {"1"}}});
  std::string where = "q NOT IN ('2')";
  for (size_t depth = 0; depth < 200; ++depth)
    where = fmt::format("q = '2' OR q = '1' AND ({})", where);
  CHECK(Cursor(table.node().client(), "t", {.where = where}).count() == 1);
}

TEST_CASE("a condition or filter nested 100,000 deep is refused before it is read through") {
  MirroredTable table;
  table.create({{"cf"}});
  constexpr size_t depth = 100'000;
  const auto nested = [](const std::string& inner) {
    return std::string(depth, '(') + inner + std::string(depth, ')');
  };
  std::string negations;
  for (size_t i = 0; i < depth; ++i) negations += "NOT ";
  for (const auto& [text, place] :
       {std::pair(nested("q = 1"), 202), std::pair(negations + "q = 1", 805),
        std::pair(nested("PrefixFilter('a')"), 202)}) {
    const std::string message = refusal_of(table, text);
    CAPTURE(message);
    CHECK(message.contains(fmt::format("character {}: conditions nest at most 200 deep", place)));
    CHECK(message.size() < 500);
  }
}

}  // namespace sidekey::test
