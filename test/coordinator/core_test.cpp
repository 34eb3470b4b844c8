#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <sstream>

#include "coordinator/core/apply.h"
#include "coordinator/core/liveness.h"
#include "shared/codec/wire.h"

namespace sidekey {
namespace {

std::string output_of(AttemptId attempt) { return fmt::format("data/i2-a{}-0.run", attempt); }

// A word and a number. Job 1 has one task a phase, and `grant` and `grant-next` are for the tasks
// of its first and second.
Record parse_record(const std::string& text) {
  std::string word;
  uint64_t number = 0;
  std::istringstream(text) >> word >> number;
  const Table table{.name = "t", .layers = {{.files = {{.name = output_of(1)}}}}};
  const std::map<std::string, Record> records{
      {"term", BeginTerm{.term = number}},
      {"start", StartJob{.job = {.id = number, .inputs = {"data/i2-m1-0.upload"}}}},
      {"continue", ContinueJob{.job = number}},
      {"phase", BeginPhase{.job = 1, .phase = {.tasks = {Task()}}}},
      {"grant", GrantAttempt{.attempt = number, .task = {.job = 1}}},
      {"grant-next", GrantAttempt{.attempt = number, .task = {.job = 1, .phase = 1}}},
      {"commit",
       CommitAttempt{.attempt = number, .result = {.files = {{.name = output_of(number)}}}}},
      {"lose", EndAttempt{.attempt = number, .why = AttemptEnd::lost}},
      {"redo", RedoTask{.task = {.job = 1}}},
      {"cancel", EndJob{.job = number, .state = JobState::cancelled}},
      {"publish", EndJob{.job = number, .edits = {PutTable{.table = table}}}},
      {"write", CommitWrites{.put = {.table = "t"}, .sequences = {{std::to_string(number), 1}}}},
  };
  return records.at(word);
}

State replay(const std::string& history) {
  State state{.epoch = {.incarnation = 2}};
  std::istringstream records("term 1; start 1; phase; " + history);
  for (std::string text; std::getline(records >> std::ws, text, ';');)
    REQUIRE(apply(state, parse_record(text), 1000) == Verdict::accepted);
  return state;
}

}  // namespace

TEST_CASE("apply accepts only records that follow, and a stale one changes nothing") {
  using enum Verdict;
  const auto [history, record, verdict] = GENERATE(table<std::string, std::string, Verdict>({
      {"", "term 2", accepted},
      {"", "term 1", stale},
      {"", "start 2", accepted},
      {"", "start 1", stale},
      {"", "continue 1", accepted},
      {"cancel 1", "continue 1", stale},
      {"", "phase", stale},
      {"grant 1; commit 1", "phase", accepted},
      {"", "grant 2", stale},
      {"", "grant-next 1", stale},
      {"grant 1", "grant 2", accepted},
      {"grant 1; lose 1", "grant 1", stale},
      {"grant 1; commit 1", "grant 2", stale},
      {"grant 1; commit 1; redo", "grant 2", accepted},
      {"cancel 1", "grant 1", stale},
      {"", "commit 1", stale},
      {"grant 1", "commit 1", accepted},
      {"grant 1; term 2", "commit 1", accepted},
      {"grant 1; commit 1", "commit 1", stale},
      {"grant 1; lose 1", "commit 1", stale},
      {"grant 1; lose 1; grant 2", "commit 1", stale},
      {"grant 1; grant 2", "commit 1", accepted},
      {"grant 1; grant 2; commit 2", "commit 1", stale},
      {"grant 1; cancel 1", "commit 1", stale},
      {"grant 1; commit 1; redo", "commit 1", stale},
      {"grant 1; commit 1; phase; grant-next 2", "commit 2", accepted},
      {"grant 1; commit 1; phase; grant-next 2; redo", "commit 2", stale},
      {"grant 1; commit 1", "lose 1", stale},
      {"grant 1", "redo", stale},
      {"grant 1; commit 1; cancel 1", "publish 1", stale},
      {"grant 1; commit 1; publish 1", "cancel 1", stale},
      {"", "write 1", stale},
      {"publish 1", "write 1", accepted},
  }));
  CAPTURE(history, record);
  State state = replay(history);
  const std::string before = encode(state);
  CHECK(apply(state, parse_record(record), 2000) == verdict);
  CHECK((encode(state) == before) == (verdict == stale));
}

TEST_CASE("the state's time never falls, whatever a master's calendar says") {
  State state = replay("");
  REQUIRE(apply(state, parse_record("cancel 1"), 5) == Verdict::accepted);
  CHECK(state.time_ms == 1000);
  CHECK(state.jobs.at(1).ended_ms == 1000);
}

TEST_CASE("the job that ended first is forgotten first") {
  State state = replay("");
  const JobId last = ended_jobs_kept + 1;
  for (JobId id = 2; id <= last; ++id) {
    REQUIRE(apply(state, StartJob{.job = {.id = id}}, 2000) == Verdict::accepted);
    REQUIRE(apply(state, EndJob{.job = id}, 2000) == Verdict::accepted);
  }
  CHECK(state.forgotten_job == 0);
  REQUIRE(apply(state, EndJob{.job = 1}, 3000) == Verdict::accepted);
  CHECK(state.forgotten_job == 2);
  CHECK(state.jobs.contains(1));
  CHECK(state.jobs.size() == ended_jobs_kept);
}

TEST_CASE("jobs that the master started do not push a user's job out") {
  State state = replay("cancel 1");
  for (JobId id = 2; id <= 2 * ended_jobs_kept; ++id) {
    REQUIRE(apply(state, StartJob{.job = {.id = id, .upkeep = true}}, 2000) == Verdict::accepted);
    REQUIRE(apply(state, EndJob{.job = id}, 2000) == Verdict::accepted);
  }
  CHECK(state.jobs.contains(1));
  CHECK(state.jobs.size() == 1 + ended_upkeep_jobs_kept);
  CHECK(state.forgotten_job == 0);
}

TEST_CASE("the writer that has been silent longest is forgotten first") {
  State state = replay("publish 1; write 0; write 1; write 0");
  const uint64_t revision = state.writers.at("1").revision;
  for (size_t writer = 2; writer <= writers_kept; ++writer)
    REQUIRE(apply(state, parse_record(fmt::format("write {}", writer)), 2000) == Verdict::accepted);
  CHECK(state.writers.size() == writers_kept);
  CHECK(state.writers.contains("0"));
  CHECK(state.forgotten_write == revision);
}

TEST_CASE("a file is dead only once its writer has ended and nothing refers to it") {
  static constexpr bool dead = true;
  static constexpr bool live = false;
  const auto [history, file, is_dead] = GENERATE(table<std::string, std::string, bool>({
      // A deposed master has not heard of its successor's attempts, terms or incarnation.
      {"", "data/i2-a1-0.run", live},
      {"", "data/i2-m2-0.upload", live},
      {"", "data/i3-m1-0.upload", live},
      {"grant 1", "data/i2-a1-0.run", live},
      {"grant 1; term 2", "data/i2-a1-0.run", live},
      {"grant 1", "data/i1-a1-0.run", dead},
      {"grant 1; lose 1", "data/i2-a1-0.run", dead},
      {"grant 1; commit 1", "data/i2-a1-0.run", live},
      {"grant 1; commit 1", "data/i2-a1-1.run", dead},
      {"grant 1; grant 2; commit 2", "data/i2-a1-0.run", dead},
      {"grant 1; commit 1; redo", "data/i2-a1-0.run", dead},
      {"grant 1; commit 1; cancel 1", "data/i2-a1-0.run", dead},
      {"grant 1; commit 1; publish 1", "data/i2-a1-0.run", live},
      {"term 2", "data/i2-m1-0.upload", live},
      {"cancel 1", "data/i2-m1-0.upload", dead},
      {"", "data/i2-m1-1.upload", dead},
      {"", "data/i2-m1-9.held", live},
      {"cancel 1", "data/notes.txt", live},
  }));
  CAPTURE(history, file);
  CHECK(dead_files(replay(history), {file}, {"data/i2-m1-9.held"}).size() == (is_dead ? 1 : 0));
}

}  // namespace sidekey
