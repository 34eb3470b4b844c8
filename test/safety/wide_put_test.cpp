// Work that grew with the square of the columns would take these past the tests' time limit.
#include <catch2/catch_test_macros.hpp>

#include "client/client.h"
#include "shared/model/cell_codec.h"
#include "shared/model/limits.h"
#include "test/cluster/test_cluster.h"
#include "test/support/errors.h"

namespace sidekey::test {
namespace {

Write put_of(size_t columns, std::string_view value) {
  Write write{.table = "t", .columns = {"_row"}};
  append_cell(write.values, Form::bytes, Cell::of(std::string_view("r")));
  for (size_t column = 0; column < columns; ++column) {
    write.columns.push_back(fmt::format("f:q{}", column));
    append_cell(write.values, Form::bytes, Cell::of(value));
  }
  return write;
}

}  // namespace

TEST_CASE("a put of as many columns as a table takes lands, and one of more is refused") {
  TestCluster cluster(Coordinators::one, /*workers=*/1);
  cluster.cli().ok({"shell", "-e", "create 't', 'f'"});
  for (const size_t columns : {columns_max + 1, columns_max + 10'000}) {
    const Error error = error_of([&] { cluster.client().write(put_of(columns, "no")); });
    CHECK(std::string_view(error.what()).contains("at most 250000 columns"));
  }
  cluster.client().write(put_of(columns_max, "old"));
  cluster.client().write(put_of(columns_max, "new"));
  CHECK(cluster.cli().run({"query", "t", "--columns=q0,q249999", "--format=csv"}).out ==
        "q0,q249999\nnew,new\n");

  Write twice = put_of(100, "no");
  twice.columns.back() = "q7";
  CHECK(std::string_view(error_of([&] { cluster.client().write(twice); }).what())
            .contains("'q7' is named twice"));
}

}  // namespace sidekey::test
