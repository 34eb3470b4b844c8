#include "test/simulation/world.h"

#include <cxxabi.h>

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <ctime>

#include "shared/codec/checksum.h"
#include "shared/model/limits.h"
#include "test/simulation/stack_switch.h"

namespace sidekey::sim {
namespace {

namespace context = boost::context;

constexpr Millis poll_interval{4};

// Mapping a fresh stack would cost more than most tasks do.
struct ReusedStack {
  [[nodiscard]] context::stack_context allocate() const {
    if (spare.empty()) spare.push_back(context::protected_fixedsize_stack(mebibyte).allocate());
    const context::stack_context stack = spare.back();
    spare.pop_back();
    *bounds = {.bottom = static_cast<char*>(stack.sp) - stack.size, .size = stack.size};
    forget_frames(*bounds);
    return stack;
  }
  static void deallocate(const context::stack_context& stack) { spare.push_back(stack); }

  StackBounds* bounds;
  static inline std::vector<context::stack_context> spare;
};

// The runtime keeps this for each thread, as the Itanium C++ ABI lays it out. A fiber needs its
// own, because the product calls the store and the log from inside catch blocks.
struct ExceptionState {
  void* caught = nullptr;
  unsigned uncaught = 0;
};

void swap_with_thread(ExceptionState& state) {
  std::swap(state, *reinterpret_cast<ExceptionState*>(abi::__cxa_get_globals()));
}

std::chrono::nanoseconds thread_cpu_time() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

struct World::Fiber {
  Process* process = nullptr;
  context::fiber self;  // Empty while it runs, and once it has ended.
  context::fiber scheduler;
  StackBounds stack;
  StackBounds scheduler_stack;
  ExceptionState exceptions;
  uint64_t awaited_event = 0;  // Any other that names this fiber is out of date.
};

struct World::Event {
  Millis time{};
  uint64_t number = 0;
  Fiber* fiber = nullptr;
  std::move_only_function<void()> action;

  static bool later(const Event& one, const Event& other) {
    return one.time != other.time ? one.time > other.time : one.number > other.number;
  }
};

World::World(uint64_t seed, bool print_trace) : random_(seed), print_trace_(print_trace) {}

World::~World() = default;

void World::schedule(Event event) {
  event.number = ++events_made_;
  if (event.fiber != nullptr) event.fiber->awaited_event = event.number;
  events_.push_back(std::move(event));
  std::ranges::push_heap(events_, Event::later);
}

void World::after(Millis delay, std::move_only_function<void()> action) {
  schedule({.time = now_ + delay, .action = std::move(action)});
}

void World::wake(Fiber& fiber) { schedule({.time = now_, .fiber = &fiber}); }

void World::run_next_event() {
  std::ranges::pop_heap(events_, Event::later);
  Event event = std::move(events_.back());
  events_.pop_back();
  now_ = event.time;
  if (event.fiber == nullptr) {
    event.action();
  } else if (event.fiber->self && event.fiber->awaited_event == event.number) {
    const Process& process = *event.fiber->process;
    if (process.alive && process.paused_until > now_)
      schedule({.time = process.paused_until, .fiber = event.fiber});
    else
      resume(*event.fiber);
  }
}

void World::resume(Fiber& fiber) {
  Process& process = *fiber.process;
  running_ = &fiber;
  swap_with_thread(fiber.exceptions);
  if (process.timed) process.cpu_time -= thread_cpu_time();
  leave_for_stack(fiber.stack);
  fiber.self = std::move(fiber.self).resume();
  arrive_on_stack();
  if (process.timed) process.cpu_time += thread_cpu_time();
  swap_with_thread(fiber.exceptions);
  running_ = nullptr;
}

Process& World::add_process(std::string name) { return processes_.emplace_back(std::move(name)); }

void World::pause(Process& process, Millis duration) {
  trace("FAULT: {} is paused for {} ms", process.name, duration.count());
  process.paused_until = now_ + duration;
}

void World::kill(Process& process) {
  process.alive = false;
  for (const auto& fiber : fibers_)
    if (fiber->process == &process && fiber->self) wake(*fiber);
}

void World::shut_down() {
  print_trace_ = false;
  for (Process& process : processes_) process.alive = false;
  for (const auto& fiber : fibers_)
    if (fiber->self) resume(*fiber);
  events_.clear();
}

World::Fiber& World::spawn(Process& process, std::move_only_function<void()> body) {
  Fiber& fiber = *fibers_.emplace_back(std::make_unique<Fiber>(&process));
  fiber.self = {std::allocator_arg, ReusedStack{.bounds = &fiber.stack},
                [this, &fiber, body = std::move(body)](context::fiber&& scheduler) mutable {
                  fiber.scheduler_stack = arrive_on_stack();
                  fiber.scheduler = std::move(scheduler);
                  try {
                    if (fiber.process->alive) body();
                  } catch (const std::exception& error) {
                    require(!fiber.process->alive, "{} stopped: {}", fiber.process->name,
                            error.what());
                  }
                  leave_for_stack(fiber.scheduler_stack);
                  return std::move(fiber.scheduler);
                }};
  wake(fiber);
  return fiber;
}

void World::sleep(Millis duration) {
  if (running_ == nullptr) {
    const auto over = std::make_shared<bool>(false);
    after(duration, [over] { *over = true; });
    wait_until([&] { return *over; });
    return;
  }
  Fiber& fiber = *running_;
  if (fiber.process->alive) {
    schedule({.time = now_ + duration, .fiber = &fiber});
    leave_for_stack(fiber.scheduler_stack);
    fiber.scheduler = std::move(fiber.scheduler).resume();
    arrive_on_stack();
  }
  if (!fiber.process->alive) fail(ErrorKind::stopped, "the process is dead");
}

void World::wait_until(const std::function<bool()>& done) {
  while (!done()) {
    if (running_ != nullptr) {
      sleep(poll_interval);
      continue;
    }
    if (events_.empty() || now_ > deadline)
      violate("the work did not finish in time");
    else
      run_next_event();
    throw_if_violated();
  }
}

void World::step(std::string_view call, std::string_view subject) {
  if (running_ == nullptr) return;
  if (on_step && running_->process->alive) on_step(*running_->process, call, subject);
  sleep(chance(faults.slow_call) ? between(100, 3000) : between(0, 1));
}

void World::add_to_trace(const std::string& line) {
  const std::string_view who = running_ != nullptr ? std::string_view(running_->process->name) : "";
  trace_hash_ = (trace_hash_ * 31) + entry_checksum(who, line) + now_.count();
  if (print_trace_) fmt::print("{:7} {:<12} {}\n", now_.count(), who, line);
}

void World::violate(const std::string& complaint) {
  trace("VIOLATION: {}", complaint);
  if (violation_.empty()) violation_ = fmt::format("at {} ms: {}", now_.count(), complaint);
}

void World::throw_if_violated() const {
  if (!violation_.empty()) throw std::runtime_error(violation_);
}

}  // namespace sidekey::sim
