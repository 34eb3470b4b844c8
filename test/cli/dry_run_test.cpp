#include <catch2/catch_test_macros.hpp>

#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

double number(const boost::json::value& row, std::string_view field) {
  return row.at(field).to_number<double>();
}

}  // namespace

TEST_CASE("a dry run on all flights changes nothing, and comes close to the build") {
  const Sandbox box;
  box.ok({"load", "flights", shared_data("flights.csv.gz"), "--key",
          "year,month,day,carrier,flight,origin"});
  const Words build{"build",
                    "flights",
                    "by_all=>[tailnum],[month]#by_delay=>[dep_delay]#by_origin=>[origin]",
                    "--covered-all",
                    "by_all=>true",
                    "--split-keys",
                    R"(by_delay=>[\x01-5,\x010])",
                    "--threads",
                    "2"};
  const std::string before = box.state();
  const auto estimates = box.rows(build + Words{"--dry-run"});
  CHECK(box.state() == before);
  CHECK(box.rows({"job", "list"}).size() == 1);

  const auto built = box.rows(build);
  REQUIRE(estimates.size() == 3);
  for (size_t i = 0; i < estimates.size(); ++i) {
    CAPTURE(estimates[i], built.at(i));
    CHECK(estimates[i].at("entries") == built[i].at("entries"));
    CHECK(std::abs((number(estimates[i], "bytes") / number(built[i], "bytes")) - 1) < 0.2);
    CHECK(std::abs(number(estimates[i], "partitions") - number(built[i], "partitions")) <= 1);
  }
  const auto share = [&](const std::string& condition) {
    return static_cast<double>(
               box.answer({"flights", "--no-index", "--columns", "year", "--where", condition}, "")
                   .size()) /
           number(built[0], "entries");
  };
  CHECK(std::abs(number(estimates[1], "largest_partition") - share("dep_delay >= 0")) < 0.05);
  CHECK(std::abs(number(estimates[2], "skew") - share("origin = 'EWR'")) < 0.02);

  const std::string keys(estimates[0].at("split_keys").as_string());
  const auto cut =
      box.rows({"build", "flights", "cut=>[tailnum]", "--split-keys", "cut=>" + keys, "--dry-run"})
          .at(0);
  CHECK(number(cut, "largest_partition") < 1.3 / number(estimates[0], "partitions"));
}

TEST_CASE("a dry run counts live rows, and refuses what the build would") {
  const Sandbox box;
  box.load_csv("t", "id,a\n1,7\n2,x\n3,9\n", {"--key", "id"});
  check_failure(box.run({"build", "t", "i=>[a->INTEGER]", "--dry-run"}), 1, {"'x'"});
  check_failure(box.run({"build", "t", "i=>[nope]", "--dry-run"}), 1, {"nope"});
  box.ok({"shell", "-e", "deleteall 't','2'; create 'empty','f'"});
  CHECK(box.rows({"build", "t", "i=>[a->INTEGER]", "--dry-run"}).at(0).at("entries") == 2);
  CHECK(box.rows({"build", "empty", "i=>f:[a]", "--dry-run"}).at(0).at("entries") == 0);
  box.ok({"build", "t", "i=>[a]"});
  check_failure(box.run({"build", "t", "i=>[a]", "--dry-run"}), 1, {"already has an index"});
}

}  // namespace sidekey::test
