#include <algorithm>

#include "coordinator/core/history.h"
#include "shared/codec/wire.h"
#include "test/simulation/scene.h"

namespace sidekey::sim {
namespace {

JobId start_slow_build(Scene& scene, uint64_t rows_per_second) {
  Submit submit = build_request({"by_a"});
  submit.rows_per_second_max = rows_per_second;
  return scene.client.submit(submit).id;
}

JobStatus look(Scene& scene, JobId job) {
  return scene.client.call<JobStatus>(WatchJob{.job = job, .timeline = true});
}

size_t count_of(const JobStatus& job, AttemptOutcome outcome) {
  return std::ranges::count(job.timeline, outcome, &AttemptSpan::outcome);
}

// Two phases of equal work, at a hundred rows a second for each task. The first is throttled.
class SteadyKind final : public JobKind {
 public:
  SteadyKind(size_t tasks, uint64_t task_rows) : tasks_(tasks), task_rows_(task_rows) {}

  [[nodiscard]] Admission admit(const Planning& /*planning*/, JobId /*job*/,
                                const Submit& /*submit*/) const override {
    return {};
  }

  [[nodiscard]] Step advance(const Job& job, const Planning& /*planning*/) const override {
    if (job.phases.size() == 2) return Publication();
    return Phase{.name = "steady",
                 .throttled = job.phases.empty(),
                 .rows = tasks_ * task_rows_,
                 .tasks = std::vector<Task>(tasks_)};
  }

  TaskResult run(const Assignment& /*assignment*/, TaskContext& context) const override {
    for (uint64_t rows = 0; rows < task_rows_; rows += 10) {
      world->sleep(Millis(100));
      context.advance(10);
    }
    return {.rows = task_rows_};
  }

  World* world = nullptr;

 private:
  size_t tasks_;
  uint64_t task_rows_;
};

struct SteadyScene {
  SteadyScene(size_t tasks, uint64_t task_rows, size_t workers)
      : kind(tasks, task_rows), scene({.workers = workers, .kinds = &kinds}, /*loaded=*/false) {
    kind.world = &scene.world;
  }

  JobId start(uint64_t rows_per_second = 0) {
    return scene.client.submit({.kind = "steady", .rows_per_second_max = rows_per_second}).id;
  }

  SteadyKind kind;
  JobKinds kinds{{"steady", &kind}};
  Scene scene;
};

}  // namespace

TEST_CASE(
    "a pause at any point of a build outlasts sweeps and a failover, and keeps finished work") {
  int entry = 1;
  for (;; ++entry) {
    CAPTURE(entry);
    Scene scene;
    const JobId job = scene.auditor.state().next_job;
    scene.at_entry(entry, [] {});
    scene.client.send(scene.client.stamp(build_request({"by_a"})));
    scene.wait_until_struck();
    scene.client.control(job, JobAction::pause);
    const JobStatus paused = look(scene, job);
    if (paused.state == JobState::done) break;
    CHECK(scene.auditor.state().attempts.empty());

    const uint64_t granted = scene.attempts_granted();
    scene.crash(*scene.master(), past_the_lease);
    scene.world.sleep(two_sweeps);
    const JobStatus later = look(scene, job);
    CHECK(state_name(later) == "paused");
    CHECK(later.tasks_done == paused.tasks_done);
    CHECK(scene.attempts_granted() == granted);

    scene.client.control(job, JobAction::resume);
    const JobStatus done = scene.finish(job);
    CHECK(scene.attempts_granted() - granted == done.tasks_total - paused.tasks_done);
    scene.expect_exact();
    scene.check_at_rest();
  }
  CHECK(entry > 4);
}

TEST_CASE("a full disk at any write pauses a load or a build, which goes on when there is room") {
  const std::set<std::string_view> writes{"create", "write", "finish", "put"};
  // Longer than the retries of any other failure last.
  constexpr Millis full_time{60'000};
  uint64_t pauses = 0;
  for (int write = 1;; ++write) {
    CAPTURE(write);
    Scene scene({}, /*loaded=*/false);
    const JobId load = scene.client.submit(load_request(scene.client, scene.rows)).id;
    int writes_left = write;
    scene.world.on_step = [&](Process& /*any*/, std::string_view call, std::string_view /*file*/) {
      if (writes.contains(call) && --writes_left == 0) scene.disk.fill(full_time);
    };
    scene.finish(load);
    CHECK(count_of(look(scene, scene.build().id), AttemptOutcome::failed) == 0);
    scene.expect_exact();
    if (writes_left > 0) break;
    scene.world.sleep(full_time);
    CHECK(scene.auditor.pauses(Pause::full_disk) <= 2);
    pauses += scene.auditor.pauses(Pause::full_disk);
    scene.check_at_rest();
  }
  CHECK(pauses > 20);
}

TEST_CASE("a job that waits for room says why, tries seldom, and can be cancelled") {
  Scene scene;
  scene.disk.fill(Millis(70'000));
  const JobId job = scene.start_build();
  scene.world.sleep(Millis(2000));
  const uint64_t granted = scene.attempts_granted();
  for (int second = 0; second < 60; ++second, scene.world.sleep(Millis(1000)))
    REQUIRE(look(scene, job).pause == Pause::full_disk);
  CHECK(look(scene, job).message.contains("the disk is full"));
  CHECK(scene.attempts_granted() - granted <= 5);
  CHECK(scene.index().state == IndexState::building);
  CHECK(scene.client.call<JobStatus>(CancelJob{.job = job}).state == JobState::cancelled);
  scene.check_at_rest();
}

TEST_CASE("a small job behind a crawling one ends soon, and so in time does the other") {
  const uint32_t slots = GENERATE(1, 2, 3);
  CAPTURE(slots);
  Scene scene({.workers = 1, .slots = slots});
  scene.world.deadline = Millis(600'000);
  const JobId crawler = start_slow_build(scene, 1);
  scene.world.sleep(Millis(1000));
  const JobStatus small = scene.build("by_b");
  CHECK(small.ended_ms - small.started_ms < 4000);
  CHECK(look(scene, crawler).state == JobState::running);
  CHECK(scene.finish(crawler).attempts_lost == 0);
  scene.expect_exact();
}

TEST_CASE("jobs of long tasks come to hold equal shares, and keep them") {
  SteadyScene steady(12, 10'000, 3);
  Scene& scene = steady.scene;
  const std::vector jobs{steady.start(), (scene.world.sleep(Millis(1000)), steady.start()),
                         steady.start()};
  scene.world.sleep(Millis(3000));
  const uint64_t granted = scene.attempts_granted();
  scene.world.sleep(Millis(30'000));
  for (const JobId job : jobs) CHECK(count_of(look(scene, job), AttemptOutcome::running) == 2);
  CHECK(scene.attempts_granted() == granted);
}

TEST_CASE("a worker that joins mid-job gets work, and one that leaves loses none") {
  const uint64_t task_rows = GENERATE(300, 3000);
  CAPTURE(task_rows);
  SteadyScene steady(4, task_rows, 1);
  Scene& scene = steady.scene;
  const JobId job = steady.start();
  scene.world.sleep(Millis(500));
  scene.start_worker("late");
  scene.world.sleep(Millis(500));
  CHECK(count_of(look(scene, job), AttemptOutcome::running) == 4);

  const Process& leaver = scene.server("worker0.1");
  const Millis asked = scene.world.now();
  scene.terminate(leaver, Millis(1'000'000));
  scene.world.wait_until([&] { return !leaver.alive; });
  const bool can_finish = task_rows == 300;
  CHECK(scene.world.now() - asked < Millis(can_finish ? 3500 : 6000));

  CHECK(scene.finish(job).attempts_lost == 0);
  std::vector<AttemptOutcome> outcomes;
  for (const AttemptSpan& span : look(scene, job).timeline)
    if (span.worker == leaver.name) outcomes.push_back(span.outcome);
  CHECK(outcomes ==
        std::vector(2, can_finish ? AttemptOutcome::committed : AttemptOutcome::stopped));
}

TEST_CASE("a read that ends two workers in turn fails, and spares the others") {
  Scene scene;
  int crashes = 0;
  scene.world.on_step = [&](Process& process, std::string_view call, std::string_view subject) {
    if (call != "open" || !subject.starts_with("data/")) return;
    ++crashes;
    scene.crash(process, Millis(100));
  };
  CHECK(refusal_of([&] {
          scene.client.query(table_name, query_request(most_rows, 0));
        }).contains("2 workers in turn were lost"));
  CHECK(crashes == 2);
}

TEST_CASE("a worker that leaves answers the read that it has") {
  Scene scene({.workers = 1});
  scene.at_call("open", ".sst", [&](Process& worker) {
    scene.terminate(worker, Millis(1'000'000));
    scene.world.sleep(Millis(3000));
  });
  CHECK(scene.client.query(table_name, query_request(most_rows, 0)).rows ==
        expected_rows(scene.rows, most_rows));
  CHECK(scene.struck);
}

TEST_CASE("the estimate is of the whole job, through phases, throttles, pauses and failovers") {
  const std::string upset = GENERATE("none", "throttle", "unthrottle", "pause", "failover");
  CAPTURE(upset);
  SteadyScene steady(40, 200, 1);
  Scene& scene = steady.scene;
  const JobId job = steady.start(upset == "unthrottle" ? 20 : 0);
  scene.world.sleep(Millis(10'500));
  JobStatus status = look(scene, job);
  if (upset.ends_with("throttle"))
    scene.client.control(job, JobAction::throttle, upset == "throttle" ? 50 : 0);
  if (upset == "failover") scene.crash(*scene.master(), past_the_lease);
  if (upset == "pause") {
    scene.client.control(job, JobAction::pause);
    scene.world.sleep(Millis(20'000));
    CHECK(look(scene, job).eta_ms < 0);
    scene.client.control(job, JobAction::resume);
  }

  std::vector<JobStatus> seen;
  for (; status.state == JobState::running; scene.world.sleep(Millis(500))) {
    const JobStatus before = std::exchange(status, look(scene, job));
    REQUIRE(status.permille >= before.permille);
    REQUIRE(status.permille - before.permille < 60);
    REQUIRE(status.rows >= before.rows);
    seen.push_back(status);
  }
  CHECK(status.permille == 1000);
  // The first few seconds are for finding the new pace.
  for (const JobStatus& then : std::span(seen).subspan(10)) {
    const int64_t left_ms = status.ended_ms - then.time_ms;
    CAPTURE(then.permille, then.eta_ms, left_ms);
    REQUIRE(std::abs(then.eta_ms - left_ms) < (left_ms / 3) + 1500);
  }
}

TEST_CASE("a timeline shows a lost attempt among thousands, and an ended job stays small") {
  SteadyScene steady(2000, 10, 10);
  Scene& scene = steady.scene;
  const JobId job = steady.start();
  scene.world.sleep(Millis(2000));
  scene.crash(scene.server("worker0.1"), Millis(100));
  scene.crash(*scene.master(), past_the_lease);
  scene.finish(job);

  const JobStatus ended = look(scene, job);
  CHECK(ended.tasks_total == 4000);
  CHECK(ended.tasks_done == 4000);
  CHECK(ended.rows == 20'000);
  CHECK(ended.attempts_lost > 0);
  CHECK(count_of(ended, AttemptOutcome::lost) == ended.attempts_lost);
  CHECK(ended.timeline.size() <= timeline_spans_max);
  CHECK(ended.timeline.size() + ended.timeline_omitted == scene.attempts_granted());
  CHECK(encode(scene.auditor.state()).size() < 150'000);

  const auto terms = scene.client.call<ProcessList>(ListProcesses()).terms;
  REQUIRE(terms.size() == 2);
  CHECK(terms[0].master != terms[1].master);
  CHECK(terms[1].time_ms > ended.started_ms);
}

}  // namespace sidekey::sim
