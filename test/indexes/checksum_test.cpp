#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <random>
#include <set>

#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

// Builds the indexes a, b and c of `t` together, then each alone and with other resources.
void check_checksums_agree(const Sandbox& sandbox, const std::vector<Words>& indexes) {
  Words together{"build", "t", "--threads=4", "--memory=64MiB"};
  for (const Words& index : indexes) together.append_range(index);
  sandbox.ok(together);
  sandbox.ok({"verify", "t", "--threads=1"});
  const Lines checksums = sandbox.shown("t", "checksum");
  CHECK(std::set(checksums.begin(), checksums.end()).size() == indexes.size());

  sandbox.ok({"drop", "t", "a", "b", "c"});
  for (const Words& index : indexes) sandbox.ok(Words{"build", "t", "--threads=1"} + index);
  CHECK(sandbox.shown("t", "checksum") == checksums);
}

}  // namespace

TEST_CASE("a checksum depends on neither threads, memory, split keys nor other indexes") {
  std::mt19937 random(2);
  std::string csv = "id,kind,note\n";
  // Each map task has more of index c than its share of the smaller budget holds.
  for (int i = 0; i < 60'000; ++i)
    csv += fmt::format("{},{},{:x<1000}\n", i, i % 10 == 0 ? random() % 50 : 7, i % 977);
  const Sandbox sandbox;
  sandbox.load_csv("t", csv, {"--key", "id"});
  check_checksums_agree(sandbox, {{"a=>cf:[kind]"},
                                  {"b=>cf:[kind]", "--covered=b=>cf:[id]"},
                                  {"c=>cf:[note],[kind]", "--covered-family=c=>cf"}});

  sandbox.ok({"build", "t", "d=>cf:[kind]", R"(--split-keys=d=>[\x017,\x018,\x0130])"});
  const Lines checksums = sandbox.shown("t", "checksum");
  CHECK(checksums.at(3) == checksums.at(0));
}

TEST_CASE("a wide, sparse table is covered whole, with the same checksums however it is built") {
  constexpr int column_count = 300;
  std::mt19937 random(3);
  std::string csv = "id";
  for (int column = 0; column < column_count; ++column) csv += fmt::format(",q{}", column);
  Lines all;
  Lines with_q7;
  for (int row = 0; row < 2500; ++row) {
    std::string line = std::to_string(row);
    bool has_q7 = false;
    for (int column = 0; column < column_count; ++column) {
      // A few columns are dense, one only in the later stripes, and the rest are rare.
      const bool dense = column < 3 || (column == 7 && row > 1500);
      line += ',';
      if (random() % (dense ? 2 : 60) != 0) continue;
      line += fmt::format("{}{}", column % 2 == 0 ? "v" : "-", 1 + (random() % 1000));
      has_q7 |= column == 7;
    }
    csv += '\n' + line;
    all.push_back(line);
    if (has_q7) with_q7.push_back(line);
  }
  const Sandbox sandbox;
  sandbox.load_csv("t", csv, {"--key", "id"});
  check_checksums_agree(sandbox, {{"a=>cf:[q7]", "--covered-all=a=>true"},
                                  {"b=>cf:[q0],[q100]", "--covered=b=>cf:[q1],[q299]"},
                                  {"c=>cf:[q20]", "--covered-family=c=>cf", "--covered=c=>[q2]"}});

  for (const std::string index : {"a", "b", "c"}) {
    sandbox.check_exact({"t"}, index, all);
    sandbox.check_exact({"t", "--where", "q7 < 0"}, index, with_q7);
  }
  CHECK(sandbox.run({"query", "t", "--use-index=a", "--stats"}).err.contains(R"("rows_read":0,)"));
}

}  // namespace sidekey::test
