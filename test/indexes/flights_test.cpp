#include <catch2/catch_test_macros.hpp>
#include <functional>

#include "test/support/sandbox.h"
#include "test/support/stock_rocksdb.h"

namespace sidekey::test {
namespace {

struct Flight {
  std::string line;
  int month;
  std::optional<int> delay;
  std::string tail;
  std::string origin;
  std::string destination;
  std::string hour;
};

// No cell of this file holds a comma or a quote, and only missing ones are empty.
std::vector<Flight> read_flights(const std::string& path) {
  const Outcome unpacked =
      run_program({"sh", "-c", R"(gzip -dc "$0" | tr -d '"' | tail -n +2)", path});
  std::vector<Flight> flights;
  for (std::string& line : split(unpacked.out, '\n')) {
    std::array<size_t, 19> starts{};
    for (size_t i = 1; i < starts.size(); ++i) starts[i] = line.find(',', starts[i - 1]) + 1;
    const auto cell = [&](size_t i) {
      return line.substr(starts[i], starts[i + 1] - starts[i] - 1);
    };
    flights.push_back({.line = line,
                       .month = std::stoi(cell(1)),
                       .delay = cell(5).empty() ? std::optional<int>() : std::stoi(cell(5)),
                       .tail = cell(11),
                       .origin = cell(12),
                       .destination = cell(13),
                       .hour = line.substr(starts[18])});
  }
  return flights;
}

struct Question {
  std::string index;
  std::string where;
  std::function<bool(const Flight&)> holds;
};

std::vector<Question> questions() {
  return {
      {"by_tail", "tailnum = 'N14228' AND month >= 6",
       [](const Flight& it) { return it.tail == "N14228" && it.month >= 6; }},
      {"by_tail", "tailnum IS NULL", [](const Flight& it) { return it.tail.empty(); }},
      {"by_tail", "tailnum LIKE 'N9%' AND month IN (2, 12)",
       [](const Flight& it) { return it.tail.starts_with("N9") && it.month % 10 == 2; }},
      {"by_delay", "dep_delay < -15", [](const Flight& it) { return it.delay && it.delay < -15; }},
      {"by_delay", "NOT dep_delay BETWEEN -20 AND 299.5",
       [](const Flight& it) { return it.delay && (it.delay < -20 || it.delay >= 300); }},
      {"by_route", "origin = 'JFK' AND dest >= 'SEA' AND dest < 'SJU'",
       [](const Flight& it) {
         return it.origin == "JFK" && it.destination >= "SEA" && it.destination < "SJU";
       }},
      {"by_hour", "time_hour >= '2013-12-31 12:00'",
       [](const Flight& it) { return it.hour >= "2013-12-31 12:00:00"; }},
      {"by_route", "year = 2013", [](const Flight&) { return true; }},
  };
}

}  // namespace

TEST_CASE("on all flights, indexes answer as a model does, and verify tells sound from damaged") {
  const std::string path = shared_data("flights.csv.gz");
  const std::vector<Flight> flights = read_flights(path);
  REQUIRE(flights.size() == 336'776);

  const Sandbox sandbox;
  sandbox.ok({"load", "flights", path, "--key", "year,month,day,carrier,flight,origin"});
  const Lines tail_files = sandbox.build_files(
      {"flights", "by_tail=>cf:[tailnum],[month]", "--covered", "by_tail=>cf:[dest],[dep_delay]"});
  sandbox.ok({"build", "flights",
              "by_delay=>cf:[dep_delay]#by_route=>cf:[origin],[dest]#by_hour=>cf:[time_hour]",
              "--covered-all", "by_route=>true", "--split-keys", R"(by_delay=>[\x01-5,\x010])"});
  CHECK(sandbox.shown("flights", "entries") == Lines(4, "336776"));

  for (const auto& [index, where, holds] : questions()) {
    Lines expected;
    for (const Flight& flight : flights)
      if (holds(flight)) expected.push_back(flight.line);
    REQUIRE(!expected.empty());
    const Words query{"flights", "--where", where};
    if (expected.size() < flights.size())
      sandbox.check_exact(query, index, expected);
    else
      check_same_lines(sandbox.answer(query + Words{"--use-index", index}, index), expected);
  }

  const Outcome chosen = sandbox.run(
      {"query", "flights", "--where", "tailnum = 'N14228'", "--columns", "dest", "--stats"});
  CHECK(chosen.err.contains(R"("indexes":["by_tail"],"rows_read":0,)"));
  sandbox.ok({"verify", "flights"});

  const std::string damaged = sandbox.store_path(tail_files.at(tail_files.size() / 2));
  Entries entries = ingest({damaged});
  entries.erase(entries.begin() + 1000);
  write_sst(damaged, entries);
  check_failure(sandbox.run({"verify", "flights", "by_tail"}), 1,
                {"by_tail: 1 missing, 0 extra and 0 wrong, of 336776"});
}

}  // namespace sidekey::test
