#pragma once

#include <functional>

#include "cli/drill/local_cluster.h"
#include "cli/drill/verdict.h"
#include "cli/drill/workload.h"
#include "shared/base/clock.h"

namespace sidekey {

struct DrillResult {
  std::vector<std::string> objections;  // None if it passed.
  std::optional<Millis> takeover;       // The longest, if a master was struck.
  std::optional<uint32_t> tasks_redone;
  std::string checksum;
};

// One build on a cluster of its own, as a scenario sees it. The timeline goes to stderr.
class Drill {
 public:
  using Script = std::function<void(Drill&)>;

  // The build's scan is throttled to last `scan_time`, which gives the faults room to hit it.
  // Throws only when interrupted; any other trouble is an objection.
  static DrillResult run(const Workload& workload, const std::filesystem::path& etcd,
                         Millis scan_time, const Script& script);

  LocalCluster& cluster() { return cluster_; }
  void note(std::string_view event) const;

  // Waits until the build has finished work to lose, if it has enough tasks for that.
  void wait_for_commits();

  // Call one of these just before a fault. Each waits for the scan to be running, records the
  // strike, and returns what to strike. They end the script if the scan is over.
  LocalCoordinator& aim_at_master(const std::string& fault);
  Program& aim_at_worker(const std::string& fault, size_t choice);
  LocalEtcd& aim_at_etcd(const std::string& fault);

  // Times the last strike until a master of a later term is seen to have granted a task.
  void wait_for_takeover();
  // Once the script has ended, and other workers have done the tasks of this paused one.
  void resume_when_replaced(Program& worker) { paused_workers_.push_back(&worker); }

 private:
  Drill(const Workload& workload, const std::filesystem::path& etcd);

  void start_build(Millis scan_time);
  Strike& aim(const std::string& fault);
  void resume_paused_workers();
  void wait_for_pair();
  DrillResult finish();
  // Polls until `reached`, or the job's end; gives up if the job stands still.
  JobStatus watch(std::string_view what, const std::function<bool(const JobStatus&)>& reached);
  int wait_for_exit(Program& program);
  [[nodiscard]] std::string place() const { return "--connect=" + cluster_.addresses(); }

  const Workload& workload_;
  SystemClock clock_;
  Millis started_ = clock_.now();
  TemporaryDirectory outputs_;
  LocalCluster cluster_;
  std::unique_ptr<Program> build_;
  JobId job_ = 0;
  std::vector<Strike> strikes_;
  Millis struck_{};
  std::optional<Millis> takeover_;
  std::vector<Program*> paused_workers_;
};

}  // namespace sidekey
