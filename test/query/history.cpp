#include "test/query/history.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <set>

namespace sidekey::test {
namespace {

std::string describe_indexes(const Table& table) {
  std::string text;
  for (const auto& [name, index] : table.indexes)
    text +=
        fmt::format("{}: {} on {} {} {}, {} segments\n", name, index.def.kind,
                    index.def.key.empty() ? "nothing" : index.def.key[0].column.name,
                    index.def.properties, index.def.partitions.values, index.data.segments.size());
  return text;
}

}  // namespace

void check_every_kind_served(Tally& tally) {
  INFO(fmt::format("{}", tally));
  Names ways{"several kinds", "several versions", "forced table in segments"};
  for (const std::string& kind : all_index_kinds()) {
    // An attached file's own statistics skip what a MINMAX index would.
    if (is_zoned(kind) && kind != "minmax") ways.push_back(fmt::format("{} skips stripes", kind));
    for (const char* how : {"chosen", "forced"})
      if (kind != "global") ways.push_back(fmt::format("{} {} with changed rows", how, kind));
  }
  for (const std::string& way : ways) {
    CAPTURE(way);
    CHECK(tally[way] > 0);
  }
}

std::vector<TestColumn> History::some_columns(size_t count_max) {
  std::vector<TestColumn> some;
  for (size_t tries = 1 + dice_.below(count_max); tries > 0; --tries)
    if (TestColumn column = dice_.pick(columns_);
        !std::ranges::contains(some, column.name, &TestColumn::name))
      some.push_back(std::move(column));
  return some;
}

Names History::names_of(const std::vector<TestColumn>& columns) {
  Names names;
  for (const TestColumn& column : columns) names.push_back(column.name);
  return names;
}

Index History::some_index() {
  std::vector<Index> indexes;
  for (const auto& [name, index] : table().described().indexes) indexes.push_back(index);
  return dice_.pick(indexes);
}

CreateZoneIndex History::some_zone_index(const std::string& name, const std::string& kind) {
  std::vector<TestColumn> suited = columns_;
  std::erase_if(suited, [&](const TestColumn& column) {
    return is_typed(column) && !suits(kind, {.kind = TypeKind::int64});
  });
  CreateZoneIndex create{.name = name, .kind = kind, .column = dice_.pick(suited).name};
  if (kind == "bloom" && dice_.one_in(3)) create.properties["bloom.fpp"] = "0.2";
  return create;
}

TableIndexRequest History::some_table_index(const std::string& name) {
  TableIndexRequest request{.name = name,
                            .columns = names_of(dice_.one_in(3) ? some_columns(8) : columns_),
                            .shards = static_cast<uint32_t>(1 + dice_.below(5))};
  for (const std::string& column : names_of(some_columns(3)))
    if (std::ranges::contains(request.columns, column)) request.sort_by.push_back(column);
  if (!dice_.one_in(3)) request.shard_by = dice_.pick(request.columns);
  return request;
}

void History::ask(QueryRequest request, const RowTest& test) {
  const Table described = table().described();
  INFO(describe_indexes(described));
  const std::string preferred = std::exchange(request.use_index, {});
  QueryRequest plain = request;
  plain.shape = ResultShape::rows;
  plain.no_index = true;
  const QueryPage scan = table().check(plain, test);
  REQUIRE(scan.indexes.empty());
  count(described, table().check(request, test), "chosen");
  request.use_index = preferred;
  const auto forced = ask_through_some_index(described, request, test);
  // Small pages read a stripe more than once.
  if (forced && request.rows_max == 0 && scan.matches > 0 &&
      forced->stripes_read < scan.stripes_read)
    ++tally_[fmt::format("{} skips stripes", described.indexes.at(forced->indexes.at(0)).def.kind)];
}

void History::probe(const IndexDef& index, int queries) {
  const std::string name =
      (index.layout.columns.empty() ? index.key[0].column : index.layout.columns[0]).name;
  const TestColumn column = *std::ranges::find(columns_, name, &TestColumn::name);
  for (int i = 0; i < queries; ++i) {
    ConditionMaker maker(dice_, {column}, 0);
    const Condition condition = i % 2 == 0 && !is_typed(column) ? maker.like(column) : maker.sql(0);
    ask({.where = condition.text, .columns = {name}, .use_index = index.name},
        [&](const ModelRow& row) { return condition.truth(row) == true; });
  }
}

std::optional<QueryPage> History::ask_through_some_index(const Table& described,
                                                         QueryRequest request,
                                                         const RowTest& test) {
  Names active;
  for (const auto& [name, index] : described.indexes)
    if (index.state == IndexState::active &&
        (request.use_index.empty() || request.use_index == name))
      active.push_back(name);
  for (; !active.empty(); std::erase(active, request.use_index)) {
    request.use_index = dice_.pick(active);
    QueryPage answer;
    try {
      answer = table().check(request, test);
    } catch (const Error& error) {
      // Only a global index serves every query.
      if (described.indexes.at(request.use_index).def.kind != "global" &&
          std::string_view(error.what()).contains("cannot be used"))
        continue;
      throw;
    }
    REQUIRE(answer.indexes == Names{request.use_index});
    count(described, answer, "forced");
    request.shape = ResultShape::count;
    table().check(request, test);
    return answer;
  }
  return std::nullopt;
}

void History::count(const Table& described, const QueryPage& answer, const std::string& how) {
  if (answer.matches == 0) return;
  std::set<std::string> kinds;
  std::set<uint64_t> versions;
  for (const std::string& name : answer.indexes) {
    const Index& index = described.indexes.at(name);
    std::string_view kind = index.def.kind;
    if (index.def.kind == "global")
      kind = answer.rows_read < answer.matches ? "covered" : "fetched";
    const std::string way = fmt::format("{} {}", how, kind);
    ++tally_[way];
    if (index.data.segments.size() > 1) ++tally_[way + " in segments"];
    if (version_of(index) < version_of(described)) ++tally_[way + " with changed rows"];
    if (answer.indexes.size() > 1 && !index.def.partitions.values.empty())
      ++tally_["several indexes, one on some partitions"];
    kinds.insert(index.def.kind);
    versions.insert(version_of(index));
  }
  if (answer.indexes.size() > 1) ++tally_["several indexes"];
  if (kinds.size() > 1) ++tally_["several kinds"];
  if (kinds.size() > 1 && kinds.contains("global")) ++tally_["global with zones"];
  if (versions.size() > 1) ++tally_["several versions"];
}

}  // namespace sidekey::test
