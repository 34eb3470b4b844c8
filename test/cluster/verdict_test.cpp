#include "cli/drill/verdict.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace sidekey::test {
namespace {

// The master of term 1 and the worker `sick` were struck, while it and `well` each ran a task.
Evidence clean_drill() {
  const TaskStatus on_well{.state = "running", .attempt = 1, .worker = "well"};
  const TaskStatus on_sick{.task = 1, .state = "running", .attempt = 2, .worker = "sick"};
  return {
      .strikes = {{.fault = "kill-master", .time_ms = 10, .ended_term = 1, .running = {on_well}},
                  {.fault = "kill-worker", .time_ms = 20, .worker = "sick", .running = {on_sick}}},
      .job = {.state = JobState::done,
              .ended_ms = 30,
              .events = {{.kind = JobEventKind::attempt_lost, .process = "sick"}},
              .tasks = {{.state = "done", .attempt = 1, .worker = "well", .term = 2},
                        {.task = 1, .state = "done", .attempt = 3, .worker = "well", .term = 2}}},
      .checksum = "abc",
      .expected_checksum = "abc"};
}

}  // namespace

TEST_CASE("a drill passes only if every fault hit and nothing was lost") {
  REQUIRE(objections(clean_drill()).empty());

  using Spoil = void (*)(Evidence&);
  const auto [objection, spoil] = GENERATE(table<std::string, Spoil>({
      {"kill-master missed", [](Evidence& seen) { seen.strikes[0].running.clear(); }},
      {"kill-master missed", [](Evidence& seen) { seen.strikes[0].ended_term = 2; }},
      {"kill-worker missed", [](Evidence& seen) { seen.job.ended_ms = 15; }},
      {"kill-worker missed",
       [](Evidence& seen) {
         seen.job.events.clear();
         seen.job.tasks[1].attempt = 2;
       }},
      {"ran again", [](Evidence& seen) { seen.job.tasks_redone = 1; }},
      {"healthy worker well", [](Evidence& seen) { seen.job.events[0].process = "well"; }},
      {"healthy worker well", [](Evidence& seen) { seen.job.tasks[0].attempt = 4; }},
      {"checksum differs", [](Evidence& seen) { seen.checksum = "abd"; }},
      {"`sidekey build` ended", [](Evidence& seen) { seen.build_status = 1; }},
      {"`sidekey verify` ended", [](Evidence& seen) { seen.verify_status = 1; }},
  }));
  Evidence evidence = clean_drill();
  spoil(evidence);
  const std::vector<std::string> found = objections(evidence);
  CAPTURE(objection, found);
  REQUIRE(found.size() == 1);
  CHECK(found[0].contains(objection));
}

}  // namespace sidekey::test
