#include "cli/drill/local_cluster.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/drill/waiting.h"
#include "client/client.h"

namespace sidekey {
namespace {

// A worker's name is HOST/PID/RANDOM.
bool is_named(const Program& worker, const std::string& name) {
  return name.contains(fmt::format("/{}/", worker.id()));
}

std::vector<std::string> addresses_of(const std::deque<LocalCoordinator>& coordinators) {
  std::vector<std::string> addresses;
  addresses.reserve(coordinators.size());
  for (const LocalCoordinator& each : coordinators) addresses.push_back(each.port.address());
  return addresses;
}

}  // namespace

LocalCluster::LocalCluster(ClusterPlan plan) : plan_(std::move(plan)) {
  if (!plan_.etcd.empty()) etcd_ = std::make_unique<LocalEtcd>(plan_.etcd);
  add_coordinator();
  if (etcd_) add_coordinator();
  wait_for("the coordinators to listen", [&] {
    require_no_crash();
    return std::ranges::all_of(coordinators_, [](const LocalCoordinator& each) {
      return each.program->messages().contains("listening on");
    });
  });
  while (workers_.size() < plan_.workers) add_worker();

  client_ = std::make_unique<Client>(addresses_of(coordinators_));
  client_->while_waiting([this](Millis waited) {
    throw_if_interrupted();
    require_no_crash();
    if (waited > local_patience) refuse("gave up waiting for a master to answer");
  });
  for (const LocalCoordinator& coordinator : coordinators_) wait_until_joined(coordinator);
  for (const Program& worker : workers_) wait_until_joined(worker);
}

LocalCluster::~LocalCluster() = default;

void LocalCluster::add_coordinator() {
  LocalCoordinator& added = coordinators_.emplace_back();
  std::vector<std::string> words{plan_.sidekey,
                                 "coordinator",
                                 "--data=" + directory_ / "data",
                                 "--store=" + store(),
                                 "--listen=" + added.port.address(),
                                 "--http=" + added.http_port.address()};
  if (etcd_) {
    added.etcd_link = std::make_unique<Relay>(etcd_->port());
    words.push_back("--etcd=" + added.etcd_link->url());
  }
  added.program = std::make_unique<Program>(fmt::format("coordinator {}", coordinators_.size()),
                                            std::move(words), directory_.path());
}

Program& LocalCluster::add_worker() {
  return workers_.emplace_back(
      fmt::format("worker {}", workers_.size() + 1),
      std::vector<std::string>{plan_.sidekey, "worker", "--connect=" + addresses(), "--threads=1",
                               "--memory=256MiB"},
      directory_.path());
}

std::string LocalCluster::addresses() const {
  return fmt::to_string(fmt::join(addresses_of(coordinators_), ","));
}

std::vector<ProcessStatus> LocalCluster::processes() {
  return client_->call<ProcessList>(ListProcesses()).processes;
}

LocalCoordinator& LocalCluster::master() {
  const std::string address = processes().at(0).address;
  for (LocalCoordinator& coordinator : coordinators_)
    if (coordinator.port.address() == address) return coordinator;
  refuse("the master, {}, is not of this cluster", address);
}

uint64_t LocalCluster::term() { return processes().at(0).term; }

JobStatus LocalCluster::job(JobId id) {
  return client_->call<JobStatus>(WatchJob{.job = id, .tasks = true});
}

Program& LocalCluster::worker_named(const std::string& name) {
  for (Program& worker : workers_)
    if (is_named(worker, name)) return worker;
  refuse("the worker {} is not of this cluster", name);
}

void LocalCluster::wait_until_joined(const LocalCoordinator& coordinator) {
  wait_for(coordinator.program->name() + " to join", [&] {
    return std::ranges::contains(processes(), coordinator.port.address(), &ProcessStatus::address);
  });
}

void LocalCluster::wait_until_joined(const Program& worker) {
  wait_for(worker.name() + " to join", [&] {
    return std::ranges::any_of(
        processes(), [&](const ProcessStatus& each) { return is_named(worker, each.address); });
  });
}

void LocalCluster::require_no_crash() {
  if (etcd_) etcd_->program().require_no_crash();
  for (const LocalCoordinator& coordinator : coordinators_) coordinator.program->require_no_crash();
  for (Program& worker : workers_) worker.require_no_crash();
}

std::string LocalCluster::last_messages() const {
  std::string text;
  const auto add = [&](const Program& program) {
    text += fmt::format("{}{} said last:\n{}", text.empty() ? "" : "\n", program.name(),
                        program.last_messages());
  };
  for (const LocalCoordinator& coordinator : coordinators_) add(*coordinator.program);
  for (const Program& worker : workers_) add(worker);
  return text;
}

}  // namespace sidekey
