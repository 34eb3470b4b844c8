#include "test/values/every_index.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <catch2/catch_test_macros.hpp>

#include "test/support/index_kinds.h"

namespace sidekey::test {

Lines build_every_index(const Cli& cli, const std::string& table, const std::string& column,
                        const Words& others) {
  Lines names{column + "_global", column + "_table"};
  Words held{column};
  for (const std::string& other : others)
    if (!std::ranges::contains(held, other)) held.push_back(other);
  cli.ok({"build", table, fmt::format("{}=>[{}]", names[0], column), "--covered",
          fmt::format("{}=>[{}]", names[0], fmt::join(held, "],["))});
  cli.ok({"build", table, names[1], "--table-index", fmt::to_string(fmt::join(held, ",")),
          "--sort-by", column, "--shard-by", column, "--shards=2"});
  std::string script;
  for (const std::string& kind : zone_kind_names()) {
    // These tests search by values of every type, which a kind for some types only does not.
    if (!suits(kind, {.kind = TypeKind::int64})) continue;
    names.push_back(fmt::format("{}_{}", column, kind));
    script +=
        fmt::format("CREATE INDEX {} USING {} ON {} ({});", names.back(), kind, table, column);
  }
  cli.ok({"shell", "-e", script});
  return names;
}

std::optional<std::vector<boost::json::value>> rows_through(const Cli& cli, const Words& query,
                                                            const std::string& index) {
  const Outcome outcome =
      cli.run(Words{"query", "--format=jsonl", "--stats", "--use-index", index} + query);
  INFO(fmt::format("{} through {}: {}", query, index, outcome.err));
  if (outcome.status != 0) {
    CHECK(outcome.err.contains("cannot be used"));
    return std::nullopt;
  }
  CHECK(outcome.err.contains(fmt::format(R"("indexes":["{}"])", index)));
  return outcome.rows();
}

Lines sorted_cells(const std::vector<boost::json::value>& rows, const std::string& column) {
  Lines cells;
  for (const auto& row : rows) cells.push_back(boost::json::serialize(row.at(column)));
  std::ranges::sort(cells);
  return cells;
}

}  // namespace sidekey::test
