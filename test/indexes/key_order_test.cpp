#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "test/support/awkward_table.h"
#include "test/support/stock_rocksdb.h"

namespace sidekey::test {

using namespace std::string_literals;

TEST_CASE("the byte order of index keys is the order of their values") {
  const Sandbox sandbox;
  const AwkwardTable table(sandbox, 1500, 8);
  std::vector<Words> keys{{"text", "tail"}, {"long", "text"}, {"huge", "double", "byte"}};
  for (const AwkwardColumn& column : table.columns())
    // These have equal values that are stored in several ways, and so have several keys.
    if (column.name != "reading" && column.name != "span") keys.push_back({column.name});

  Words build{"build", "t"};
  for (size_t i = 0; i < keys.size(); ++i)
    build.push_back(fmt::format("i{}=>cf:[{}{}]", i, fmt::join(keys[i], "],["),
                                keys[i][0] == "digits" ? "->INTEGER" : ""));
  sandbox.ok(build);

  for (size_t i = 0; i < keys.size(); ++i) {
    std::vector<std::pair<std::vector<int>, std::string>> ranked(table.rows());
    for (size_t row = 0; row < table.rows(); ++row) {
      for (const std::string& name : keys[i])
        ranked[row].first.push_back(table.column(name).cells[row].rank);
      ranked[row].second = AwkwardTable::id(row);
    }
    std::ranges::sort(ranked);

    const std::string index = fmt::format("i{}", i);
    sandbox.ok({"export", "t", index, sandbox / index});
    const Entries entries = ingest_directory(sandbox / index);
    REQUIRE(entries.size() == ranked.size());
    size_t misplaced = 0;
    for (size_t n = 0; n < entries.size(); ++n)
      if (!entries[n].first.ends_with(ranked[n].second)) ++misplaced;
    CAPTURE(keys[i]);
    CHECK(misplaced == 0);
  }
}

TEST_CASE("the lowest and highest bytes work as values, row keys and split keys") {
  const Lines texts{"", "\0"s, "a", "a\0"s, "ab", "bc", "c", "\xFF", "\xFF\xFF\xFF\xFF\xFF"};
  std::vector<TextColumn> file{{.name = "p"}, {.name = "q"}, {.name = "v"}};
  for (const std::string& p : texts) {
    for (const std::string& q : texts) {
      file[0].cells.emplace_back(p);
      file[1].cells.emplace_back(q);
      file[2].cells.emplace_back(q + p);
    }
  }
  const Sandbox sandbox;
  const std::string path = write_parquet(sandbox / "t.parquet", file);
  const auto field = [](const std::string& text) { return text.empty() ? R"("")" : text; };

  // A key of one column is its bare bytes, and keeps the last row of each value.
  for (const std::string key : {"p,q", "p"}) {
    const std::string table = key == "p" ? "single" : "pair";
    sandbox.ok({"load", table, path, "--key", key, "--on-duplicate", "last"});
    sandbox.ok({"build", table, "by_p=>cf:[p]", "--split-keys",
                R"(by_p=>[\x01\x00,\x01\xFF,\x01\xFF\xFF\xFF\xFF\xFF\xFF])"});
    sandbox.ok({"verify", table});

    Lines all;
    Lines highest;
    for (const std::string& p : texts) {
      for (const std::string& q : key == "p" ? Lines{texts.back()} : texts) {
        all.push_back(field(p) + ',' + field(q) + ',' + field(q + p));
        if (p.starts_with('\xFF')) highest.push_back(all.back());
      }
    }
    sandbox.check_exact({table, "--where", "p >= ''"}, "by_p", all);
    sandbox.check_exact({table, "--where", "p LIKE '\xFF%'"}, "by_p", highest);
  }
}

}  // namespace sidekey::test
