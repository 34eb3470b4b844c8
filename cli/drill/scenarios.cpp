#include "cli/drill/scenarios.h"

#include <array>
#include <random>

#include "cli/drill/waiting.h"

namespace sidekey {
namespace {

constexpr Millis one_fault_scan_time{3000};
constexpr Millis random_scan_time{6000};
// Longer than the master's lease.
constexpr Millis etcd_outage{2500};

// A fault is mended as soon as the build runs again. It does not wait for what it restarted, since
// on a busy machine the scan would be over before the next fault.
struct Fault {
  const char* name;
  void (*inject)(Drill& drill, const std::string& name, size_t choice);
};

// Every slot is still busy after a short gap. Without a free one, the time to the next grant would
// be that of the throttled tasks, and not that of the takeover.
void free_a_slot(Drill& drill) {
  drill.note(fmt::format("started {}, to have a slot free", drill.cluster().add_worker().name()));
}

void kill_master(Drill& drill, const std::string& name, size_t /*choice*/) {
  const LocalCoordinator& master = drill.aim_at_master(name);
  master.program->kill();
  drill.note("killed the master, " + master.program->name());
  free_a_slot(drill);
  drill.wait_for_takeover();
  master.program->restart();
  drill.note(fmt::format("started {} again", master.program->name()));
}

void stop_master(Drill& drill, const std::string& name, size_t /*choice*/) {
  const LocalCoordinator& master = drill.aim_at_master(name);
  master.program->ask_to_stop();
  drill.note("sent SIGTERM to the master, " + master.program->name());
  free_a_slot(drill);
  drill.wait_for_takeover();
  wait_for("the old master to exit", [&] { return master.program->exit_status().has_value(); });
  if (master.program->exit_status() != 0) refuse("the old master did not exit with status 0");
  master.program->restart();
  drill.note(fmt::format("started {} again", master.program->name()));
}

void pause_master(Drill& drill, const std::string& name, size_t /*choice*/) {
  const LocalCoordinator& master = drill.aim_at_master(name);
  master.program->pause();
  drill.note("paused the master, " + master.program->name());
  free_a_slot(drill);
  drill.wait_for_takeover();
  master.program->resume();
  drill.note("woke " + master.program->name());
}

void cut_master(Drill& drill, const std::string& name, size_t /*choice*/) {
  const LocalCoordinator& master = drill.aim_at_master(name);
  master.etcd_link->cut();
  drill.note(fmt::format("cut the master, {}, from etcd", master.program->name()));
  drill.wait_for_takeover();
  master.etcd_link->mend();
  drill.note("mended the cut, which delivers the old master's requests late");
}

void kill_both(Drill& drill, const std::string& name, size_t /*choice*/) {
  drill.aim_at_master(name);
  const auto& both = drill.cluster().coordinators();
  for (const LocalCoordinator& each : both) each.program->kill();
  for (const LocalCoordinator& each : both) each.program->restart();
  drill.note("killed both coordinators, and started them again");
  drill.wait_for_takeover();
}

void restart_etcd(Drill& drill, const std::string& name, size_t /*choice*/) {
  LocalEtcd& etcd = drill.aim_at_etcd(name);
  etcd.program().kill();
  drill.note("killed etcd");
  let_pass(etcd_outage);
  etcd.restart();
  drill.note("etcd is back");
  drill.note(fmt::format("a master answers, in term {}", drill.cluster().term()));
}

void kill_worker(Drill& drill, const std::string& name, size_t choice) {
  Program& worker = drill.aim_at_worker(name, choice);
  worker.kill();
  drill.note("killed " + worker.name());
}

void pause_worker(Drill& drill, const std::string& name, size_t choice) {
  Program& worker = drill.aim_at_worker(name, choice);
  worker.pause();
  drill.note("paused " + worker.name());
  drill.resume_when_replaced(worker);
}

constexpr std::array<Fault, 6> coordination_faults{{
    {.name = "kill-master", .inject = kill_master},
    {.name = "stop-master", .inject = stop_master},
    {.name = "pause-master", .inject = pause_master},
    {.name = "cut-master", .inject = cut_master},
    {.name = "kill-both", .inject = kill_both},
    {.name = "restart-etcd", .inject = restart_etcd},
}};
constexpr std::array<Fault, 2> worker_faults{{
    {.name = "kill-worker", .inject = kill_worker},
    {.name = "pause-worker", .inject = pause_worker},
}};

Scenario alone(const Fault& fault) {
  return {.name = fault.name, .scan_time = one_fault_scan_time, .script = [fault](Drill& drill) {
            drill.wait_for_commits();
            fault.inject(drill, fault.name, 0);
          }};
}

// Each outage lets the running tasks finish, and a scan has only four tasks a slot: room for two.
void inject_at_random(Drill& drill, uint64_t seed) {
  constexpr uint64_t delay_ms_max = 300;
  // The engine's numbers are the same everywhere, which those of the distributions are not.
  std::mt19937_64 random(seed);
  const auto pick = [&](const auto& faults) { return faults[random() % faults.size()]; };
  std::array faults{pick(worker_faults), pick(coordination_faults), pick(coordination_faults)};
  std::swap(faults[0], faults[random() % faults.size()]);
  drill.note(
      fmt::format("seed {}: {}, {}, {}", seed, faults[0].name, faults[1].name, faults[2].name));
  for (const Fault& fault : faults) {
    let_pass(Millis(random() % delay_ms_max));
    fault.inject(drill, fault.name, random());
  }
}

}  // namespace

std::vector<Scenario> drill_scenarios(uint64_t seed) {
  std::vector<Scenario> scenarios;
  scenarios.reserve(coordination_faults.size() + worker_faults.size() + 1);
  for (const Fault& fault : coordination_faults) scenarios.push_back(alone(fault));
  for (const Fault& fault : worker_faults) scenarios.push_back(alone(fault));
  scenarios.push_back({.name = "random",
                       .scan_time = random_scan_time,
                       .script = [seed](Drill& drill) { inject_at_random(drill, seed); }});
  return scenarios;
}

}  // namespace sidekey
