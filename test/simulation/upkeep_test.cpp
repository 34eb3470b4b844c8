#include "test/simulation/live_scene.h"

namespace sidekey::sim {
namespace {

enum class Interruption : uint8_t { cancel, drop_index, drop_table };

// Leaves the table with work for a job of this kind, and none that the master would start.
Submit set_up_job(LiveScene& scene, const std::string& kind) {
  scene.run(LiveTable::compact_request());
  if (kind == "build") return LiveTable::build_request("by_a");
  scene.run(LiveTable::build_request("by_a"));
  scene.put_file(5);
  scene.delete_row("r1");
  if (kind == "compact") return LiveTable::compact_request();
  scene.run(LiveTable::compact_request());
  return LiveTable::update_request();
}

void deal(LiveScene& scene, Interruption blow, JobId job) {
  if (blow == Interruption::cancel)
    scene.client.call<JobStatus>(CancelJob{.job = job});
  else if (blow == Interruption::drop_index)
    scene.run(LiveTable::drop_request("by_a"));
  else
    scene.run(LiveTable::alter_request(DropTable()));
}

bool has_job(const std::map<JobId, Job>& jobs, const std::string& table, JobState state) {
  return std::ranges::any_of(jobs, [&](const auto& each) {
    const Job& job = each.second;
    return job.upkeep && job.table == table && job.state == state;
  });
}

// Every table needs one job of this kind. For the table `a`, the calls in `broken` throw.
class BrittleKind final : public JobKind {
 public:
  [[nodiscard]] std::optional<std::string> due(const Table& table,
                                               const Planning& planning) const override {
    if (table.name == "a") ++tries;
    enter("due", table.name);
    const bool is_served = has_job(planning.jobs, table.name, JobState::running) ||
                           has_job(planning.jobs, table.name, JobState::done);
    return is_served ? std::nullopt : std::optional<std::string>("");
  }
  [[nodiscard]] Admission admit(const Planning& /*planning*/, JobId /*job*/,
                                const Submit& submit) const override {
    enter("admit", submit.table);
    return {};
  }
  [[nodiscard]] std::optional<std::string> obsolete(const Job& job,
                                                    const Catalog& /*catalog*/) const override {
    enter("obsolete", job.table);
    return std::nullopt;
  }
  [[nodiscard]] Step advance(const Job& job, const Planning& /*planning*/) const override {
    enter("advance", job.table);
    if (job.phases.empty()) return Phase{.name = "only", .tasks = std::vector<Task>(1)};
    return Publication();
  }
  [[nodiscard]] std::vector<CatalogEdit> reserve(const Job& job, const Phase& /*phase*/,
                                                 const Catalog& /*catalog*/) const override {
    enter("reserve", job.table);
    return {};
  }
  [[nodiscard]] std::vector<CatalogEdit> undo(const Job& job, const Catalog& /*catalog*/,
                                              const Failure& /*cause*/) const override {
    enter("undo", job.table);
    return {};
  }
  TaskResult run(const Assignment& /*assignment*/, TaskContext& /*context*/) const override {
    return {};
  }

  std::string broken;
  mutable int tries = 0;

 private:
  void enter(const std::string& call, const std::string& table) const {
    if (table != "a" || !broken.contains(call)) return;
    if (call == "admit") refuse("admit refuses");
    throw std::out_of_range(call + " is broken");
  }
};

}  // namespace

TEST_CASE("upkeep that throws rests for its table, and the master and other tables go on") {
  BrittleKind kind;
  kind.broken = GENERATE("due", "admit", "obsolete", "advance", "reserve", "advance and undo");
  CAPTURE(kind.broken);
  JobKinds kinds = job_kinds();
  kinds["brittle"] = &kind;
  Scene scene({.kinds = &kinds}, /*loaded=*/false);
  for (const std::string table : {"a", "b"}) {
    Submit create = LiveTable::alter_request(CreateTable{.families = {{.name = "cf"}}});
    create.table = table;
    scene.finish(scene.client.submit(create).id);
  }
  const auto jobs = [&] { return scene.auditor.state().jobs; };

  scene.world.sleep(Millis(25'000));
  CHECK(kind.tries == 3);  // At once, and after each rest of 10 s.
  CHECK(!has_job(jobs(), "a", JobState::running));
  CHECK(has_job(jobs(), "b", JobState::done));

  kind.broken.clear();
  scene.world.sleep(Millis(10'000));
  CHECK(has_job(jobs(), "a", JobState::done));
  CHECK(scene.auditor.state().epoch.term == 1);
  scene.check_at_rest();
}

TEST_CASE("compacting and sweeping during a paused build leaves it its files, and it is exact") {
  const std::string call = GENERATE("create", "open");
  const bool fails_over = GENERATE(false, true);
  CAPTURE(call, fails_over);
  LiveScene scene({.workers = 1});
  const std::string pinned = scene.oldest_file();
  bool paused = true;
  scene.at_call(call, ".run",
                [&](Process& /*worker*/) { scene.world.wait_until([&] { return !paused; }); });
  const JobId job = scene.client.submit(LiveTable::build_request("by_a")).id;
  scene.wait_until_struck();
  scene.delete_row("r1");
  scene.live.write(scene.client, LiveScene::put_of("r2", "9"));
  for (int i = 0; i < 4; ++i) scene.put_file(10 + i);
  if (fails_over) scene.crash(*scene.master(), past_the_lease);
  scene.world.sleep(two_sweeps);
  REQUIRE(scene.auditor.state().jobs.at(job).state == JobState::running);
  REQUIRE(scene.oldest_file() != pinned);
  CHECK(scene.disk.is_whole(pinned));

  paused = false;
  scene.finish(job);
  scene.expect_exact_index();
  scene.check_at_rest();
  CHECK(!scene.disk.is_whole(pinned));
}

TEST_CASE("a long query keeps its version through a compaction and a sweep, or fails") {
  const bool indexed = GENERATE(false, true);
  const bool fails_over = GENERATE(false, true);
  CAPTURE(indexed, fails_over);
  LiveScene scene;
  set_up_job(scene, "compact");
  const auto before = scene.live.read(scene.client, {}).rows;
  const std::string pinned = scene.live.logged().layers.at(1).files[0].name;
  Client& reader = scene.add_client();
  int pages = 0;
  const auto query = [&] {
    return scene.live.read(reader, {.index = indexed ? "by_a" : "", .page_rows = 5}, [&] {
      if (++pages > 1) return;
      scene.delete_row("r9");
      scene.run(LiveTable::compact_request());
      scene.run(LiveTable::update_request());
      if (fails_over) scene.crash(*scene.master(), past_the_lease);
      scene.world.sleep(two_sweeps);
      CHECK(scene.disk.is_whole(pinned) != fails_over);
    });
  };
  if (fails_over) {
    CHECK(refusal_of(query).contains("run the command again"));
  } else {
    CHECK(query().rows == before);
    CHECK(pages > 1);
  }
  CHECK(query().rows.size() == before.size() - 1);
  scene.check_at_rest();
  CHECK(!scene.disk.is_whole(pinned));
}

TEST_CASE("a cancel or a drop at any point of a live table's job leaves one state and no litter") {
  const std::string kind = GENERATE("build", "update", "compact");
  const Interruption blow =
      GENERATE(Interruption::cancel, Interruption::drop_index, Interruption::drop_table);
  const bool crashes_in_clean_up = GENERATE(false, true);
  std::set<JobState> ends;
  bool published = false;
  for (int entry = 1; !published; ++entry) {
    CAPTURE(kind, blow, crashes_in_clean_up, entry);
    LiveScene scene;
    const Submit submit = scene.client.stamp(set_up_job(scene, kind));
    const JobId job = scene.auditor.state().next_job;
    scene.at_entry(entry, [] {});
    scene.client.send(submit);
    scene.wait_until_struck();
    published = scene.auditor.state().jobs.at(job).state == JobState::done;
    if (crashes_in_clean_up)
      scene.at_call("remove", "data/", [&](Process& any) { scene.crash(any, past_the_lease); });

    const Millis asked = scene.world.now();
    deal(scene, blow, job);
    const JobState end = scene.client.wait_for(job).state;
    ends.insert(end);
    CHECK(scene.world.now() - asked < (crashes_in_clean_up ? 2 * past_the_lease : Millis(500)));
    if (blow == Interruption::drop_index) CHECK(scene.live.logged().indexes.empty());
    if (blow == Interruption::cancel && (kind != "build" || end == JobState::done))
      scene.expect_exact_index();
    else if (blow != Interruption::drop_table)
      scene.expect_exact_scan();
    scene.check_at_rest();
    if (blow == Interruption::drop_table) CHECK(scene.disk.names("data").empty());
  }
  const bool spared = kind == "compact" && blow == Interruption::drop_index;
  CHECK(ends ==
        (spared ? std::set{JobState::done} : std::set{JobState::done, JobState::cancelled}));
}

}  // namespace sidekey::sim
