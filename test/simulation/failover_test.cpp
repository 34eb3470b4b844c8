#include "test/simulation/scene.h"

namespace sidekey::sim {
namespace {

enum class Blow : uint8_t { crash, pause };

// Little memory makes many runs, so a build has merge phases.
Setup as_if_large() {
  return {.slot_memory_bytes = 300, .kinds = &small_job_kinds(/*as_if_large=*/true)};
}

void strike_master(Scene& scene, Blow blow) {
  if (blow == Blow::crash)
    scene.crash(*scene.master(), past_the_lease);
  else
    scene.world.pause(*scene.master(), past_the_lease);
}

// Strikes the master as the entry lands, and its successor once that has had a moment to work.
// Returns nothing if the job has fewer entries.
std::optional<JobStatus> run_with_two_failovers(Scene& scene, const Submit& submit, int entry,
                                                Blow blow) {
  const State& logged = scene.auditor.state();
  const std::string first_master = logged.master;
  const uint64_t first_term = logged.epoch.term;
  scene.at_entry(entry, [&] { strike_master(scene, blow); });
  const uint64_t request = scene.client.send(scene.client.stamp(submit));
  const JobId job = logged.next_job;
  scene.world.wait_until(
      [&] { return scene.struck || (logged.next_job > job && logged.jobs.at(job).ended_ms != 0); });
  if (!scene.struck) return std::nullopt;
  scene.world.wait_until([&] { return logged.master != first_master; });
  scene.world.sleep(Millis(30));
  strike_master(scene, blow);
  scene.world.wait_until([&] { return logged.master == first_master; });
  CHECK(logged.epoch.term == first_term + 2);
  CHECK(std::get<JobStatus>(scene.client.await(request).body).id == job);
  return scene.finish(job);
}

}  // namespace

TEST_CASE("failing over and back after each log entry of a build redoes no task") {
  const Blow blow = GENERATE(Blow::crash, Blow::pause);
  int entry = 1;
  for (;; ++entry) {
    CAPTURE(blow, entry);
    Scene scene(as_if_large());
    const uint64_t attempts_before = scene.attempts_granted();
    const auto job = run_with_two_failovers(scene, build_request({"by_a"}), entry, blow);
    if (!job) break;
    CHECK(find_phase(scene.auditor.state().jobs.at(job->id), {"merge"}) != nullptr);
    CHECK(scene.attempts_granted() - attempts_before == job->tasks_total);
    scene.expect_exact();
    scene.check_at_rest();
  }
  CHECK(entry > 6);
}

TEST_CASE("failing over and back after each log entry of a drop still frees the index") {
  const Blow blow = GENERATE(Blow::crash, Blow::pause);
  int entry = 1;
  for (;; ++entry) {
    CAPTURE(blow, entry);
    Scene scene;
    scene.build();
    if (!run_with_two_failovers(scene, drop_request({"by_a"}), entry, blow)) break;
    CHECK(scene.client.table(table_name).indexes.empty());
    scene.check_at_rest();
  }
  CHECK(entry > 1);
}

TEST_CASE("a plan of which only a part reached the log is made again") {
  Scene scene(as_if_large());
  const JobId job = scene.start_build();
  scene.etcd().on_append = [&, audit = scene.etcd().on_append](uint64_t slot,
                                                               const std::string& bytes) {
    audit(slot, bytes);
    if (unpack_entry(bytes, "the log").parts > 0 && !std::exchange(scene.struck, true))
      scene.crash(*scene.master(), past_the_lease);
  };
  scene.wait_until_struck();
  REQUIRE(scene.auditor.state().jobs.at(job).phases.back().name == "merge");
  CHECK(scene.finish(job).tasks_redone == 0);
  scene.expect_exact();
  scene.check_at_rest();
}

TEST_CASE("a lost merged run is made again, and so is a run that was lost below it") {
  const bool are_all_lost = GENERATE(false, true);
  Scene scene(as_if_large());
  const JobId job = scene.start_build();
  scene.auditor.on_entry = [&](const LogEntry& /*entry*/) {
    const Job& running = scene.auditor.state().jobs.at(job);
    if (last_phase(running) != "reduce" || std::exchange(scene.struck, true)) return;
    scene.disk.lose(output_files(phase_named(running, "merge")).at(0).name);
    if (are_all_lost) scene.disk.lose(output_files(phase_named(running, "map")).at(0).name);
  };
  CHECK(scene.finish(job).tasks_redone == (are_all_lost ? 2U : 1U));
  scene.expect_exact();
  scene.check_at_rest();
}

TEST_CASE("a master that is told to stop hands over without waiting for its lease") {
  Scene scene;
  const JobId job = scene.start_build();
  scene.terminate(*scene.master(), past_the_lease);
  scene.world.sleep(Millis(200));
  CHECK(scene.auditor.state().epoch.term == 2);
  CHECK(scene.finish(job).attempts_lost == 0);
}

TEST_CASE("a zombie master harms nothing that its successor made") {
  const auto [call, part] = GENERATE(table<std::string, std::string>({
      {"append", ""},
      {"answered", "append"},
      {"put", "snapshots/"},
      {"trim", ""},
      {"list", "data"},
      {"listed", "data"},
      {"remove", "snapshots/"},
      {"remove", "data/"},
  }));
  CAPTURE(call, part);
  Scene scene;
  scene.build();
  // An attempt that is given up makes the master list the store.
  scene.start_build("by_b");
  scene.at_call(call, part, [&](Process& master) { scene.world.pause(master, Millis(10'000)); });
  scene.drop("by_b");
  scene.drop();
  scene.build();
  REQUIRE(scene.auditor.state().epoch.term == 2);
  scene.world.sleep(Millis(10'000));
  scene.expect_exact();
  scene.check_at_rest();
}

TEST_CASE("a zombie that had only just won the lead becomes the standby") {
  Scene scene;
  scene.at_call("answered", "take lead", [&](Process& /*winner*/) {
    // Its last look at the store before it leads, once it has read the log to the end.
    scene.world.after({}, [&] {
      scene.at_call("list", "snapshots",
                    [&](Process& winner) { scene.world.pause(winner, Millis(10'000)); });
    });
  });
  scene.terminate(*scene.master(), Millis(500));
  scene.world.sleep(Millis(500));
  REQUIRE(scene.struck);
  scene.build();
  scene.world.sleep(Millis(10'000));
  CHECK(scene.servers().size() == 5);
  scene.check_at_rest();
}

TEST_CASE("a standby that is overtaken twice, with a long pause between, does not give up") {
  Scene scene;
  int overtakings = 0;
  scene.world.on_step = [&](Process& standby, std::string_view call, std::string_view file) {
    if (call == "open" && file.starts_with("snapshots/") && ++overtakings <= 2)
      scene.world.pause(standby, Millis(12'000));
  };
  scene.crash(scene.server(scene.master()->name == "A.1" ? "B.1" : "A.1"), Millis(0));
  scene.world.wait_until([&] { return overtakings == 1; });
  scene.build();
  scene.world.wait_until([&] { return overtakings == 2; });
  scene.drop();
  scene.build();
  scene.check_at_rest();
  CHECK(overtakings == 3);
}

TEST_CASE("a coordinator stops at a snapshot that stays damaged") {
  Scene scene;
  scene.world.on_step = [](Process& /*any*/, std::string_view call, std::string_view file) {
    if (call == "open" && file.starts_with("snapshots/")) fail_damaged(std::string(file), "torn");
  };
  scene.cut_power(Millis(0));
  CHECK(refusal_of([&] { scene.world.sleep(Millis(15'000)); }).contains("is damaged: torn"));
}

TEST_CASE("a zombie worker's files are neither published nor left behind") {
  const std::string call = GENERATE("create", "finish");
  Scene scene;
  scene.at_call(call, ".sst", [&](Process& worker) { scene.world.pause(worker, Millis(20'000)); });
  const JobStatus job = scene.build();
  REQUIRE(scene.struck);
  CHECK(job.ended_ms - job.started_ms < 10'000);
  const uint64_t revision = scene.client.table(table_name).revision;
  scene.world.sleep(Millis(20'000));
  CHECK(scene.client.table(table_name).revision == revision);
  scene.expect_exact();
  scene.check_at_rest();
}

TEST_CASE("an old done is ignored after its index was dropped and made again") {
  Scene scene({.workers = 1});
  scene.switchboard.on_send = [&](const Message& message) {
    const auto* report = std::get_if<Report>(&message);
    if (report == nullptr) return Millis(0);
    for (const AttemptReport& each : report->attempts)
      if (each.result && !each.result->files.empty() &&
          each.result->files[0].name.ends_with(".sst") && !std::exchange(scene.struck, true))
        return Millis(5000);
    return Millis(0);
  };
  scene.start_build();
  scene.wait_until_struck();
  scene.drop();
  const JobId again = scene.start_build();
  scene.finish(again);
  const uint64_t revision = scene.client.table(table_name).revision;
  scene.world.sleep(Millis(6000));
  CHECK(scene.client.table(table_name).revision == revision);
  CHECK(scene.index().job == again);
  scene.expect_exact();
  scene.check_at_rest();
}

TEST_CASE("an unknown outcome of any append of a build loses nothing and repeats nothing") {
  const Fate fate = GENERATE(Fate::dropped, Fate::answer_lost, Fate::lands_late);
  const bool master_dies = GENERATE(false, true);
  int append = 1;
  for (;; ++append) {
    CAPTURE(fate, master_dies, append);
    Scene scene;
    int appends_left = append;
    scene.world.on_step = [&](Process& master, std::string_view call, std::string_view /*part*/) {
      if (call != "append" || --appends_left != 0) return;
      scene.etcd().next_append = fate;
      if (master_dies) scene.world.after(Millis(2), [&] { scene.crash(master, past_the_lease); });
    };
    const Submit submit = scene.client.stamp(build_request({"by_a"}));
    const JobStatus job = scene.finish(scene.client.submit(submit).id);
    if (appends_left > 0) break;
    CHECK(job.tasks_redone + job.attempts_lost == 0);
    CHECK(scene.client.submit(submit).id == job.id);
    scene.world.sleep(Millis(4000));
    scene.expect_exact();
    scene.check_at_rest();
  }
  CHECK(append > 6);
}

TEST_CASE("a request whose job has been forgotten is refused, not run again") {
  Scene scene;
  const Submit old = scene.client.stamp(build_request({"by_a"}));
  const JobId job = scene.client.submit(old).id;
  for (scene.drop(); scene.auditor.state().jobs.contains(job); scene.drop()) {
    REQUIRE(scene.client.submit(old).id == job);
    scene.start_build();
  }
  CHECK(refusal_of([&] { scene.client.submit(old); }).contains("too old"));
  CHECK(scene.client.table(table_name).indexes.empty());
}

TEST_CASE("a recovery fences out the old coordinators, and sets aside what it does not know") {
  Scene scene;
  scene.build();
  scene.start_build("by_b");
  scene.at_call("finish", ".sst", [](Process& /*worker*/) {});
  scene.wait_until_struck();

  const size_t set_aside = scene.recover();
  CHECK(set_aside > 0);
  scene.world.wait_until([&] { return scene.exits().size() == 2; });
  for (const std::string& reason : scene.exits()) CHECK(reason.contains("has been recovered"));

  CHECK(!scene.client.table(table_name).indexes.contains("by_b"));
  scene.expect_exact();
  scene.build("by_b");
  CHECK(scene.client.table(table_name).indexes.at("by_b").data.segments.at(0).checksum ==
        undisturbed_checksum(0, "by_b"));
  scene.check_at_rest();
  CHECK(scene.disk.names("set-aside").size() == set_aside);
}

}  // namespace sidekey::sim
