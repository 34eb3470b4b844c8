#include "test/simulation/scale.h"

#include "test/simulation/cluster.h"

namespace sidekey::sim {
namespace {

constexpr uint32_t phases = 2;

class WaitingKind final : public JobKind {
 public:
  explicit WaitingKind(uint32_t tasks) : tasks_(tasks) {}

  [[nodiscard]] Admission admit(const Planning& /*planning*/, JobId /*job*/,
                                const Submit& /*submit*/) const override {
    return {};
  }

  [[nodiscard]] Step advance(const Job& job, const Planning& /*planning*/) const override {
    if (job.phases.size() == phases) return Publication();
    return Phase{.name = "wait", .throttled = true, .tasks = std::vector<Task>(tasks_ / phases)};
  }

  TaskResult run(const Assignment& /*assignment*/, TaskContext& /*context*/) const override {
    world->sleep(world->between(500, 1500));
    return {.rows = 1};
  }

  World* world = nullptr;

 private:
  uint32_t tasks_;
};

}  // namespace

ScaleResult run_at_scale(uint32_t workers, uint32_t tasks) {
  WaitingKind kind(tasks);
  const JobKinds kinds{{"wait", &kind}};
  // The auditor would run inside the coordinator's calls, and be counted as its work.
  Cluster cluster(
      {.coordinators = 1, .workers = workers, .slots = 1, .kinds = &kinds, .audited = false});
  World& world = cluster.world;
  kind.world = &world;
  world.deadline += Millis(2000) * (tasks / workers);
  Process& coordinator = cluster.server("A.1");
  coordinator.timed = true;

  ScaleResult result;
  world.on_step = [&](Process& /*process*/, std::string_view call, std::string_view /*subject*/) {
    // With no standby, a trim follows each snapshot.
    if (call != "trim") return;
    const size_t bytes = cluster.disk.bytes(cluster.disk.names("snapshots").back())->size();
    result.snapshot_bytes_max = std::max(result.snapshot_bytes_max, bytes);
    ++result.snapshots;
  };
  Client& client = cluster.add_client();
  // A rate that holds nothing back still has to be shared out among the attempts.
  const Submit submit = client.stamp({.kind = "wait", .rows_per_second_max = 1'000'000'000});
  result.tasks_done = client.wait_for(client.call<JobStatus>(submit).id).tasks_done;

  using std::chrono::duration;
  result.simulated_seconds = duration<double>(world.now()).count();
  result.cpu_microseconds_per_task =
      duration<double, std::micro>(coordinator.cpu_time).count() / tasks;
  result.log_bytes_per_task = static_cast<double>(cluster.etcd().bytes_appended()) / tasks;
  result.log_bytes_max = cluster.etcd().bytes_kept_max();
  return result;
}

}  // namespace sidekey::sim
