#include "test/support/cli.h"

#include <fmt/ranges.h>

#include <boost/json/parse.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <fstream>
#include <sstream>

#include "shared/rpc/token.h"

namespace sidekey::test {
namespace {

// Every server and client of a test inherits it, so none looks in the user's home for a token.
class OwnToken final : public Catch::EventListenerBase {
 public:
  using EventListenerBase::EventListenerBase;

  void testRunStarting(const Catch::TestRunInfo& /*run*/) override {
    ::setenv(token_variable, random_secret().c_str(), /*replace=*/1);
  }
};
CATCH_REGISTER_LISTENER(OwnToken)

Words with_binary(Words words) {
  words.insert(words.begin(), binary_path());
  return words;
}

Outcome run_to_success(const Cli& cli, Words words) {
  INFO(fmt::format("sidekey {}", fmt::join(words, " ")));
  Outcome outcome = cli.run(std::move(words));
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome;
}

}  // namespace

std::vector<boost::json::value> Outcome::rows() const {
  std::vector<boost::json::value> values;
  std::istringstream lines(out);
  for (std::string line; std::getline(lines, line);)
    values.push_back(
        boost::json::parse(line, {}, {.numbers = boost::json::number_precision::precise}));
  return values;
}

Sidekey::Sidekey(Words words)
    : process_(with_binary(std::move(words)), output_ / "out", output_ / "err") {}

std::string Sidekey::err_so_far() const { return read_file(output_ / "err"); }

Outcome Sidekey::wait() {
  return {.status = process_.wait(), .out = read_file(output_ / "out"), .err = err_so_far()};
}

std::unique_ptr<Sidekey> Cli::start(Words words) const {
  words.append_range(place_);
  return std::make_unique<Sidekey>(std::move(words));
}

void Cli::ok(Words words) const { run_to_success(*this, std::move(words)); }

std::vector<boost::json::value> Cli::rows(Words words) const {
  words.emplace_back("--format=jsonl");
  return run_to_success(*this, std::move(words)).rows();
}

std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string write_file(const std::string& path, std::string_view bytes) {
  REQUIRE((std::ofstream(path, std::ios::binary) << bytes << std::flush).good());
  return path;
}

std::string binary_path() { return SIDEKEY_BINARY; }

std::string source_path(const std::string& name) { return SIDEKEY_SOURCE_DIR "/" + name; }

std::string shared_data(const std::string& name) {
  std::string path = source_path("../shared/data/" + name);
  if (!std::filesystem::exists(path)) SKIP("../shared/data/" + name + " is absent");
  return path;
}

}  // namespace sidekey::test
