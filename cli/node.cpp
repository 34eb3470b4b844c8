#include "cli/node.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "cli/places.h"
#include "coordinator/coordinator.h"
#include "coordinator/log/etcd_log.h"
#include "coordinator/log/rocks_log.h"
#include "shared/base/log.h"
#include "shared/base/random_id.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"
#include "shared/rpc/address.h"
#include "worker/thread_executor.h"
#include "worker/worker.h"

namespace sidekey {
namespace {

constexpr uint64_t memory_default = 1024 * mebibyte;
constexpr uint64_t memory_per_thread_min = 16 * mebibyte;
constexpr uint64_t threads_max = 1024;
// A merge holds 64 runs open.
constexpr uint64_t open_files_per_thread = 80;
constexpr uint64_t open_files_of_process = 48;

uint64_t threads_within_open_files() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  return (std::max(files.rlim_cur, open_files_of_process) - open_files_of_process) /
         open_files_per_thread;
}

template <class Runner, class Vitals>
std::jthread run_actor(Endpoint& endpoint, Runner& actor, Latest<Vitals>& vitals) {
  return std::jthread([&](const std::stop_token& stop) {
    const std::stop_callback wake(stop, [&] { endpoint.wake(); });
    try {
      while (!stop.stop_requested()) {
        endpoint.deliver(actor);
        vitals.refresh([&] { return actor.vitals(); });
      }
    } catch (const std::exception& error) {
      log_fatal(error.what());
      std::_Exit(1);
    }
  });
}

std::string announced_address(const Arguments& arguments, const std::string& bound) {
  std::string address = arguments.text("advertise", bound);
  const auto [host, port] = split_address(address);
  return host == "0.0.0.0" || host == "::" ? host_name() + ":" + port : address;
}

ConnectionLimits connection_limits(const Arguments& arguments) {
  constexpr uint64_t seconds_max = 1'000'000;
  ConnectionLimits limits;
  const uint64_t seconds = arguments.number("idle-timeout", limits.idle_time.count() / 1000);
  if (seconds == 0 || seconds > seconds_max)
    fail(ErrorKind::usage, "--idle-timeout must be from 1 to {} seconds", seconds_max);
  limits.idle_time = std::chrono::seconds(seconds);
  return limits;
}

WorkerSettings worker_settings(const Arguments& arguments, WorkerRole role, uint32_t threads,
                               bool has_neighbour) {
  const Reach reach = role == WorkerRole::server ? Reach::sections : Reach::anywhere;
  const WorkerPlaces places =
      worker_places(arguments, reach, arguments.bytes("memory", memory_default));
  return {.name = fmt::format("{}/{}/{}", host_name(), ::getpid(), random_id().substr(0, 8)),
          .coordinators =
              has_neighbour ? std::vector{Endpoint::neighbour_address} : arguments.list("connect"),
          .slots = role == WorkerRole::embedded_reader ? 0 : threads,
          .memory_bytes = arguments.bytes("memory", memory_default),
          .sources = places.sources,
          .open_store = places.open_store,
          .scratch = scratch_directory(arguments),
          .autoload = arguments.choice("autoload", {"true", "false"}) == "true"};
}

}  // namespace

uint32_t thread_count(const Arguments& arguments) {
  cpu_set_t allowed;
  const uint64_t cores =
      ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  const uint64_t affordable = arguments.bytes("memory", memory_default) / memory_per_thread_min;
  const uint64_t openable = threads_within_open_files();
  const uint64_t threads =
      arguments.number("threads", std::clamp<uint64_t>(std::min(affordable, openable), 1, cores));
  if (threads == 0 || threads > threads_max)
    fail(ErrorKind::usage, "--threads must be from 1 to {}", threads_max);
  if (threads > affordable)
    fail(ErrorKind::usage, "--memory must give each thread at least {}",
         format_bytes(memory_per_thread_min));
  if (threads > openable)
    refuse("--threads {} needs {} open files; raise the limit that `ulimit -Hn` shows", threads,
           open_files_of_process + (threads * open_files_per_thread));
  return threads;
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::filesystem::path data_directory(const Arguments& arguments) {
  return arguments.text("data", "sidekey-data");
}

std::unique_ptr<Log> open_log(const Arguments& arguments) {
  if (!arguments.has("etcd")) return open_rocks_log(data_directory(arguments) / "log");
  return open_etcd_log(etcd_access(arguments), arguments.text("etcd-prefix", "/sidekey"));
}

struct CoordinatorNode::Parts {
  Parts(const Arguments& arguments, const std::string& listen, const std::string& http_url)
      : endpoint(nullptr, [arguments] { return server_token(arguments); }),
        address(listen.empty()
                    ? "embedded"
                    : announced_address(arguments,
                                        endpoint.listen(listen, connection_limits(arguments)))),
        store(listen.empty() ? with_runs_nearby(arguments, open_store(arguments))
                             : open_store(arguments)),
        log(open_log(arguments)),
        coordinator({.address = address,
                     .new_cluster = random_id(),
                     .embedded = listen.empty(),
                     .http_url = http_url},
                    endpoint, clock, *log, *store, job_kinds()) {}

  SystemClock clock;
  Endpoint endpoint;
  std::string address;
  std::unique_ptr<Store> store;
  std::unique_ptr<Log> log;
  Coordinator coordinator;
  Latest<CoordinatorVitals> vitals;
  std::jthread thread;
};

CoordinatorNode::CoordinatorNode(const Arguments& arguments, const std::string& listen,
                                 const std::string& http_url, const std::string& socket)
    : parts_(std::make_unique<Parts>(arguments, listen, http_url)) {
  try {
    if (!socket.empty()) parts_->endpoint.listen_locally(socket);
  } catch (const Error& error) {
    // Some file systems have no sockets.
    log_info("other commands on this directory will wait their turn: {}", error.what());
  }
  // A server waits for its store, but a command's user wants to hear at once.
  if (listen.empty()) parts_->store->list("");
  parts_->coordinator.tick();
  // A store that has not answered yet may be a mistyped one.
  if (parts_->coordinator.vitals().master) remember_store(arguments, *parts_->store);
  parts_->thread = run_actor(parts_->endpoint, parts_->coordinator, parts_->vitals);
}

CoordinatorNode::~CoordinatorNode() {
  parts_->thread = {};
  parts_->coordinator.resign();
}

Endpoint& CoordinatorNode::endpoint() { return parts_->endpoint; }

const std::string& CoordinatorNode::address() const { return parts_->address; }

const Latest<CoordinatorVitals>& CoordinatorNode::vitals() const { return parts_->vitals; }

struct WorkerNode::Parts {
  Parts(const Arguments& arguments, WorkerRole role, CoordinatorNode* neighbour)
      : threads(thread_count(arguments)),
        endpoint(neighbour == nullptr ? nullptr : &neighbour->endpoint(), token_source(arguments)),
        executor(std::make_unique<ThreadExecutor>(threads, [this] { endpoint.wake(); })),
        worker(worker_settings(arguments, role, threads, neighbour != nullptr), endpoint, clock,
               *executor, job_kinds()) {}

  uint32_t threads;
  SystemClock clock;
  Endpoint endpoint;
  std::unique_ptr<ThreadExecutor> executor;
  Worker worker;
  Latest<WorkerVitals> vitals;
  std::jthread thread;
};

WorkerNode::WorkerNode(const Arguments& arguments, WorkerRole role, CoordinatorNode* neighbour)
    : parts_(std::make_unique<Parts>(arguments, role, neighbour)) {
  parts_->worker.tick();
  parts_->thread = run_actor(parts_->endpoint, parts_->worker, parts_->vitals);
}

const Latest<WorkerVitals>& WorkerNode::vitals() const { return parts_->vitals; }

void WorkerNode::leave() {
  parts_->worker.leave();
  parts_->endpoint.wake();
  while (!parts_->worker.has_left()) std::this_thread::sleep_for(Millis(5));
}

WorkerNode::~WorkerNode() {
  parts_->thread = {};
  parts_->worker.stop_attempts();
  parts_->executor.reset();
}

}  // namespace sidekey
