// Simulated time, chance and processes, all in one thread.
//
// Each thread of the real program is a fiber, which gives way at every call to the store or the
// log. So a process can be paused, crashed or overtaken between any two such calls.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <random>

#include "shared/base/clock.h"
#include "shared/base/error.h"

namespace sidekey::sim {

// The chance of each fault, per message, call or task.
struct Faults {
  double lost_message = 0;
  double late_message = 0;
  double repeated_message = 0;
  double broken_connection = 0;
  double store_error = 0;
  double short_read = 0;
  double log_error = 0;
  double slow_call = 0;
  double slow_task = 0;
  double late_sign_of_life = 0;
};

// One life of a program: a restart makes another.
struct Process {
  std::string name;
  bool alive = true;
  Millis paused_until{};
  Millis cut_from_log_until{};
  Millis cut_from_peers_until{};
  Millis calendar_skew{};
  int clock_percent = 100;  // How fast its clock runs. Fixed for its life.
  bool timed = false;       // Whether to add up `cpu_time`.
  std::chrono::nanoseconds cpu_time{};
};

class World {
 public:
  struct Fiber;

  World(uint64_t seed, bool print_trace);
  // REQUIRES: shut_down() was called while all that the fibers use still stood.
  ~World();

  uint64_t below(uint64_t bound) { return random_() % bound; }
  bool chance(double probability) {
    return probability > 0 && static_cast<double>(random_() >> 11) * 0x1p-53 < probability;
  }
  Millis between(int64_t least_ms, int64_t most_ms) {
    return Millis(least_ms + static_cast<int64_t>(below(most_ms - least_ms + 1)));
  }

  [[nodiscard]] Millis now() const { return now_; }
  void after(Millis delay, std::move_only_function<void()> action);

  Process& add_process(std::string name);
  void pause(Process& process, Millis duration);
  // Its fibers then run out at once, with every call failing and having no effect. Unwinding them
  // by force would pass through RocksDB, which is not exception-safe.
  void kill(Process& process);
  void shut_down();

  // An exception that leaves `body` while its process lives is a violation.
  Fiber& spawn(Process& process, std::move_only_function<void()> body);
  // Cuts the fiber's sleep short.
  void wake(Fiber& fiber);
  // Outside a fiber, these two run the world, and throw its first violation. In the fiber of a
  // dead process, they throw ErrorKind::stopped.
  void sleep(Millis duration);
  void wait_until(const std::function<bool()>& done);
  // A moment inside a call to the store or the log. It takes time, in which anything may happen.
  void step(std::string_view call, std::string_view subject = {});

  template <class... Args>
  void trace(fmt::format_string<Args...> format, Args&&... args) {
    add_to_trace(fmt::format(format, std::forward<Args>(args)...));
  }
  [[nodiscard]] uint64_t trace_hash() const { return trace_hash_; }

  template <class... Args>
  void require(bool holds, fmt::format_string<Args...> complaint, Args&&... args) {
    if (!holds) violate(fmt::format(complaint, std::forward<Args>(args)...));
  }
  void violate(const std::string& complaint);
  void throw_if_violated() const;

  Faults faults;
  // Running past it is a violation, so that nothing hangs.
  Millis deadline{300'000};
  // Sees each step(), and may pause or crash the process right there.
  std::function<void(Process&, std::string_view call, std::string_view subject)> on_step;

 private:
  struct Event;

  void schedule(Event event);
  void run_next_event();
  void resume(Fiber& fiber);
  void add_to_trace(const std::string& line);

  std::mt19937_64 random_;
  bool print_trace_;
  uint64_t trace_hash_ = 0;
  std::string violation_;
  Millis now_{};
  uint64_t events_made_ = 0;
  std::vector<Event> events_;  // A heap.
  std::deque<Process> processes_;
  std::vector<std::unique_ptr<Fiber>> fibers_;
  Fiber* running_ = nullptr;
};

}  // namespace sidekey::sim
