#include "test/simulation/scene.h"

namespace sidekey::sim {
namespace {

void lose_a_run_as_it_is_opened(Scene& scene, int times) {
  scene.world.on_step = [&scene, times](Process& /*worker*/, std::string_view call,
                                        std::string_view file) mutable {
    const std::string name(file);
    if (call == "open" && name.ends_with(".run") && scene.disk.is_whole(name) && times-- > 0)
      scene.disk.lose(name);
  };
}

void expect_failure(Scene& scene, const std::string& reason) {
  const JobStatus job = scene.client.wait_for(scene.start_build());
  CAPTURE(job.message);
  CHECK(job.state == JobState::failed);
  CHECK(job.message.contains(reason));
  CHECK(scene.index().state == IndexState::inactive);
  scene.world.on_step = nullptr;
  scene.build();
  scene.expect_exact();
  scene.check_at_rest();
}

}  // namespace

TEST_CASE("the sweeper spares a file that is written and not yet committed") {
  const std::string ending = GENERATE(".run", ".sst");
  const bool fails_over = GENERATE(false, true);
  CAPTURE(ending, fails_over);
  Scene scene({.workers = 1});
  scene.at_call("finish", ending, [&](Process& /*worker*/) { scene.world.sleep(two_sweeps); });
  const uint64_t attempts_before = scene.attempts_granted();
  const JobId job = scene.start_build();
  scene.wait_until_struck();
  if (fails_over) scene.crash(*scene.master(), past_the_lease);
  const uint64_t tasks = scene.finish(job).tasks_total;
  CHECK(scene.attempts_granted() - attempts_before == tasks);
  scene.expect_exact();
}

TEST_CASE("the sweeper spares an upload until its client leaves") {
  Scene scene({}, /*loaded=*/false);
  const Submit load = load_request(scene.client, scene.rows);
  const auto unused = scene.client.call<DataFile>(Upload{.bytes = "never loaded"});
  scene.world.sleep(two_sweeps);
  scene.finish(scene.client.submit(load).id);
  CHECK(scene.disk.is_whole(unused.name));
  scene.check_at_rest();
}

TEST_CASE("a long query keeps its index through a drop, or fails; it never comes up short") {
  const bool drops = GENERATE(false, true);
  const bool fails_over = GENERATE(false, true);
  CAPTURE(drops, fails_over);
  Scene scene;
  scene.build();
  QueryRequest request = query_request(most_rows, 5);
  request.use_index = "by_a";
  int pages = 0;
  const auto query = [&] {
    return scene.add_client().query(table_name, request, [&] {
      if (++pages > 1) return;
      if (drops) scene.drop();
      if (fails_over) scene.crash(*scene.master(), past_the_lease);
      scene.world.sleep(two_sweeps);
    });
  };
  // A new master takes a reader back only if the table is unchanged.
  if (!drops || !fails_over) {
    CHECK(query().rows == expected_rows(scene.rows, most_rows));
    CHECK(pages > 1);
  } else {
    CHECK(refusal_of(query).contains("run the command again"));
  }
  scene.check_at_rest();
}

TEST_CASE("a cancel or a drop at any point of a build leaves one state and no litter") {
  const bool drops = GENERATE(false, true);
  const bool crashes_in_clean_up = GENERATE(false, true);
  std::set<JobState> ends;
  for (int entry = 1; !ends.contains(JobState::done); ++entry) {
    CAPTURE(drops, crashes_in_clean_up, entry);
    Scene scene;
    const JobId job = scene.auditor.state().next_job;
    scene.at_entry(entry, [] {});
    scene.client.send(scene.client.stamp(build_request({"by_a"})));
    scene.wait_until_struck();
    if (crashes_in_clean_up)
      scene.at_call("remove", "data/", [&](Process& any) { scene.crash(any, past_the_lease); });

    const Millis asked = scene.world.now();
    if (drops)
      scene.drop();
    else
      scene.client.call<JobStatus>(CancelJob{.job = job});
    const JobState end = scene.client.wait_for(job).state;
    ends.insert(end);
    CHECK(scene.world.now() - asked < (crashes_in_clean_up ? past_the_lease : Millis(200)));
    if (drops)
      CHECK(scene.client.table(table_name).indexes.empty());
    else if (end == JobState::done)
      scene.expect_exact();
    else
      CHECK(scene.index().state == IndexState::inactive);
    scene.check_at_rest();
  }
  CHECK(ends == std::set{JobState::done, JobState::cancelled});
}

TEST_CASE("a load that is cancelled at any point leaves a whole table or nothing") {
  int entry = 1;
  for (;; ++entry) {
    CAPTURE(entry);
    Scene scene({}, /*loaded=*/false);
    const Submit load = scene.client.stamp(load_request(scene.client, scene.rows));
    scene.at_entry(entry, [] {});
    scene.client.send(load);
    scene.wait_until_struck();
    const JobState end = scene.client.call<JobStatus>(CancelJob{.job = 1}).state;
    scene.check_at_rest();
    if (end == JobState::done) break;
    CHECK(scene.auditor.state().catalog.tables.empty());
    CHECK(scene.disk.names("data").empty());
  }
  CHECK(entry > 6);
}

TEST_CASE("a power cut at any write of a load, a build or a drop leaves what was published whole") {
  const std::set<std::string_view> writes{"write", "finish", "put", "remove", "append"};
  uint32_t runs_rebuilt = 0;
  for (int write = 1;; ++write) {
    CAPTURE(write);
    Scene scene({}, /*loaded=*/false);
    const JobId load = scene.client.submit(load_request(scene.client, scene.rows)).id;
    int writes_left = write;
    scene.world.on_step = [&](Process& /*any*/, std::string_view call, std::string_view /*file*/) {
      if (writes.contains(call) && --writes_left == 0) scene.cut_power(Millis(100));
    };
    runs_rebuilt += scene.finish(load).tasks_redone;
    runs_rebuilt += scene.build().tasks_redone;
    scene.expect_exact();
    scene.drop();
    if (writes_left > 0) break;
    scene.check_at_rest();
  }
  CHECK(runs_rebuilt > 0);
}

TEST_CASE("a straggler is copied, so one slow worker does not hold a build") {
  Scene scene;
  scene.at_call("create", ".run", [&](Process& /*worker*/) { scene.world.sleep(Millis(30'000)); });
  const uint64_t attempts_before = scene.attempts_granted();
  const JobStatus job = scene.build();
  CHECK(job.ended_ms - job.started_ms < 3000);
  CHECK(job.attempts_lost == 0);
  CHECK(scene.attempts_granted() - attempts_before == job.tasks_total + 1);
  scene.world.sleep(Millis(30'000));
  scene.expect_exact();
  scene.check_at_rest();
}

TEST_CASE("a lost run is rebuilt by its map task alone") {
  Scene scene;
  lose_a_run_as_it_is_opened(scene, 1);
  CHECK(scene.build().tasks_redone == 1);
  scene.expect_exact();
  scene.check_at_rest();
}

TEST_CASE("retries are bounded, and the build can then be repeated") {
  Scene scene;
  SECTION("when runs keep getting lost") {
    lose_a_run_as_it_is_opened(scene, 1000);
    expect_failure(scene, "it is missing");
  }
  SECTION("when the store refuses every write") {
    scene.world.on_step = [](Process& /*worker*/, std::string_view call, std::string_view) {
      if (call == "create") fail(ErrorKind::unavailable, "the disk is full");
    };
    expect_failure(scene, "failed 10 times");
  }
  SECTION("when a task kills each worker that takes it") {
    scene.world.on_step = [&](Process& worker, std::string_view call, std::string_view) {
      if (call == "create") scene.crash(worker, Millis(100));
    };
    expect_failure(scene, "lost its worker 10 times");
  }
}

TEST_CASE("a run that cannot be read for the moment is not rebuilt") {
  Scene scene;
  scene.at_call("read", ".run",
                [](Process& /*worker*/) { fail(ErrorKind::unavailable, "the store is busy"); });
  CHECK(scene.build().tasks_redone == 0);
  CHECK(scene.struck);
}

TEST_CASE("an old snapshot goes even if the store failed when it was superseded") {
  Scene scene;
  scene.at_call("remove", "snapshots/",
                [](Process& /*master*/) { fail(ErrorKind::unavailable, "the store is busy"); });
  scene.build();
  REQUIRE(scene.disk.names("snapshots").size() == 2);
  scene.check_at_rest();
  CHECK(scene.etcd().slots_kept() == 1);
}

}  // namespace sidekey::sim
