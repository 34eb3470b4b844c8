// HBase's filter language.
#include <fmt/format.h>

#include "shared/model/schema.h"
#include "test/fuzz/query_check.h"
#include "test/fuzz/sample.h"
#include "test/fuzz/target.h"

namespace sidekey::fuzz {
namespace {

void take_filter_input(unsigned choice, std::string_view input) {
  check_query(sample_table(choice), {.filter = std::string(input), .explain = true});
}

std::vector<std::string> filter_seeds() {
  auto seeds = for_each_column([](const std::string& name, const std::string& value) {
    return fmt::format("0SingleColumnValueFilter('{}','{}',=,'binary:{}',true,true)",
                       family_of(name), qualifier_of(name), value);
  });
  seeds.insert(
      seeds.end(),
      {
          R"x(0SingleColumnValueFilter('cf','i',>=,'binary:\x00\x00\x00\x05',true,true))x",
          "0SingleColumnValueFilter('cf','d',=,'binary:0.1') OR RowFilter(<,'binary:20')",
          R"x(0SingleColumnValueFilter('x','w',<,'binary:\x00\x00\x00\x02\x01\x00',true,false))x",
          R"x(0SingleColumnValueFilter('x','t',>,'binary:\x00\x00\x01\x00\x00\x00\x00\x00'))x",
          "1(PrefixFilter('1') AND RowFilter(!=,'regexstring:^1[0-3]$'))",
          "2PrefixFilter('ab,') AND SingleColumnValueFilter('cf','s',<=,'binaryprefix:a')",
          "3SingleColumnValueFilter('cf','q',=,'substring:É') OR RowFilter(>,'binary:\\xFF')",
      });
  return seeds;
}

}  // namespace

const Target filter_target{.name = "filter", .take = take_filter_input, .seeds = filter_seeds};

}  // namespace sidekey::fuzz
