#include "test/simulation/big_build.h"

#include "indexes/requests.h"
#include "shared/codec/wire.h"
#include "shared/model/limits.h"
#include "shared/store/file_name.h"
#include "test/simulation/cluster.h"
#include "test/simulation/modelled_tasks.h"

namespace sidekey::sim {
namespace {

constexpr uint32_t threads_per_worker = 8;
constexpr uint64_t removals_per_request = 1000;

class ConjuringKind final : public JobKind {
 public:
  explicit ConjuringKind(uint64_t rows) : rows_(rows) {}

  [[nodiscard]] Admission admit(const Planning& /*planning*/, JobId /*job*/,
                                const Submit& /*submit*/) const override {
    return {};
  }
  [[nodiscard]] Step advance(const Job& /*job*/, const Planning& /*planning*/) const override {
    return Publication{.edits = {PutTable{modelled_table(rows_)}}};
  }

 private:
  uint64_t rows_;
};

Submit w4_request() {
  const IndexSpecs specs{.indexes = "w1=>cf:[partkey]#w2=>cf:[shipdate],[suppkey]#w3=>cf:[comment]",
                         .covered = "w2=>cf:[price],[discount]"};
  return {.kind = "build", .table = "lineitem", .request = encode(BuildRequest{.specs = specs})};
}

}  // namespace

BigBuildResult run_big_build(uint64_t rows, uint32_t workers) {
  BigBuildResult result;
  const ConjuringKind conjure(rows);
  ModelledBuild build(rows, result);
  const JobKinds kinds{{"conjure", &conjure}, {"build", &build}};
  // The auditor would run inside the coordinator's calls, and be counted as its work.
  Cluster cluster({.coordinators = 1,
                   .workers = workers,
                   .slots = threads_per_worker,
                   .slot_memory_bytes = 1024 * mebibyte,
                   .kinds = &kinds,
                   .audited = false});
  World& world = cluster.world;
  build.world = &world;
  world.deadline = Millis(3'600'000);
  Client& client = cluster.add_client();
  const auto run = [&](Submit submit) {
    const JobStatus job =
        client.wait_for(client.call<JobStatus>(client.stamp(std::move(submit))).id);
    if (job.state != JobState::done) refuse("the job failed: {}", job.message);
  };
  run({.kind = "conjure"});
  world.sleep(Millis(2000));

  uint64_t removals = 0;
  world.on_step = [&](Process& /*process*/, std::string_view call, std::string_view /*subject*/) {
    if (call == "remove") ++removals;
    if (call == "put" || call == "list") ++result.writes;
    if (call == "open" || call == "read") ++result.reads;
  };
  cluster.switchboard.on_send = [&](const Message& message) {
    result.message_bytes_max = std::max<uint64_t>(result.message_bytes_max, encode(message).size());
    return Millis(0);
  };
  Process& coordinator = cluster.server("A.1");
  coordinator.timed = true;
  const Millis start = world.now();
  run(w4_request());
  result.simulated_seconds = std::chrono::duration<double>(world.now() - start).count();
  // The last sweep, which removes the runs, may outlast the job.
  for (uint64_t before = ~removals; std::exchange(before, removals) != removals;)
    world.sleep(Millis(1000));
  result.writes += (removals / removals_per_request) + 1;

  uint64_t tasks = 0;
  for (const auto& [phase, count] : result.tasks) tasks += count;
  result.cpu_microseconds_per_task =
      std::chrono::duration<double, std::micro>(coordinator.cpu_time).count() /
      static_cast<double>(tasks);
  cluster.switchboard.on_send = nullptr;
  for (const auto& [name, index] : client.table("lineitem").indexes)
    result.entries += index.data.segments.at(0).entries;
  return result;
}

}  // namespace sidekey::sim
