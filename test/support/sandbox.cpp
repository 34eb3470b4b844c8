#include "test/support/sandbox.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <catch2/catch_test_macros.hpp>

#include "shared/store/s3/s3_store.h"
#include "test/support/s3_server.h"

namespace sidekey::test {
namespace {

const S3Server* shared_server() {
  const char* store = std::getenv("SIDEKEY_TEST_STORE");
  if (store == nullptr || std::string_view(store) != "s3") return nullptr;
  static const S3Server server;
  return &server;
}

Words place_in(const TemporaryDirectory& directory) {
  const S3Server* server = shared_server();
  return Words{"--data", directory / "data"} +
         (server == nullptr ? Words() : server->store_options(directory.path().filename()));
}

}  // namespace

Sandbox::Sandbox() : Cli(place_in(*this)) {}

void Sandbox::load_csv(const std::string& table, std::string_view csv, const Words& options) const {
  ok(Words{"load", table, write_file(*this / (table + ".csv"), csv)} + options);
}

Lines Sandbox::build_files(const Words& arguments) const {
  const Lines before = store_files();
  ok(Words{"build"} + arguments);
  Lines added;
  std::ranges::set_difference(store_files(), before, std::back_inserter(added));
  return added;
}

Lines Sandbox::store_files(const std::string& folder) const {
  if (const S3Server* server = shared_server())
    return open_s3_store("s3://test/" + path().filename().string(), server->settings())
        ->list(folder);
  Lines names;
  std::error_code absent;
  for (const auto& file : std::filesystem::directory_iterator(store_path(folder), absent))
    names.push_back(folder + "/" + file.path().filename().string());
  std::ranges::sort(names);
  return names;
}

std::string Sandbox::store_path(const std::string& name) const {
  return *this / ("data/store/" + name);
}

std::string Sandbox::state() const {
  // Listed first, since a later command might sweep what an earlier one left behind.
  std::string state = fmt::format("{}\n", store_files());
  for (const auto& table : rows({"tables"})) {
    state += boost::json::serialize(table) + '\n';
    if (table.at("indexes") != 0) state += run({"show", table.at("name").as_string().c_str()}).out;
  }
  return state;
}

Lines Sandbox::shown(const std::string& table, const std::string& field) const {
  Lines values;
  for (const auto& index : rows({"show", table})) {
    const auto& value = index.at(field);
    values.push_back(value.is_string() ? value.as_string().c_str() : boost::json::serialize(value));
  }
  return values;
}

Lines Sandbox::answer(const Words& query, const std::string& index) const {
  const Outcome outcome = run(Words{"query", "--format=csv", "--stats"} + query);
  INFO(fmt::format("query {}: {}", query, outcome.err));
  REQUIRE(outcome.status == 0);
  CHECK(outcome.err.contains(index.empty() ? R"("indexes":[])"
                                           : fmt::format(R"("indexes":["{}"])", index)));
  return split(std::string_view(outcome.out).substr(outcome.out.find('\n') + 1), '\n');
}

void Sandbox::check_exact(const Words& query, const std::string& index,
                          const Lines& expected) const {
  for (const std::string& used : {index, std::string()}) {
    const Words words = query + (used.empty() ? Words{"--no-index"} : Words{"--use-index", used});
    INFO(fmt::format("query {}", words));
    check_same_lines(answer(words, used), expected);
  }
}

Words operator+(Words first, const Words& second) {
  first.append_range(second);
  return first;
}

Lines split(std::string_view text, char separator) {
  Lines parts;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

void check_same_lines(Lines found, Lines expected) {
  CHECK(found.size() == expected.size());
  if (found == expected) return;
  std::ranges::sort(found);
  std::ranges::sort(expected);
  const auto [in_found, in_expected] = std::ranges::mismatch(found, expected);
  if (in_found != found.end() && in_expected != expected.end())
    FAIL_CHECK(fmt::format("found {:?} in place of {:?}", *in_found, *in_expected));
}

void check_failure(const Outcome& outcome, int status, const Words& mentions) {
  INFO(outcome.err);
  CHECK(outcome.status == status);
  for (const std::string& mention : mentions) {
    INFO("should mention " << mention);
    CHECK(outcome.err.contains(mention));
  }
}

void flip_middle_byte(const std::string& path) {
  std::string bytes = read_file(path);
  bytes.at(bytes.size() / 2) ^= 0x10;
  write_file(path, bytes);
}

Outcome run_program(const Words& words) {
  const TemporaryDirectory output;
  const int status = Process(Words{"/usr/bin/env"} + words, output / "out", output / "err").wait();
  return {.status = status, .out = read_file(output / "out"), .err = read_file(output / "err")};
}

}  // namespace sidekey::test
