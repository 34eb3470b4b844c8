// A job is a list of phases, a phase has tasks, and a task has attempts, of which one commits.
// Twins: model.capnp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shared/base/error.h"
#include "shared/model/catalog.h"

namespace sidekey {

using AttemptId = uint64_t;

struct Failure {
  ErrorKind kind = ErrorKind::unavailable;
  std::string message;
  std::string subject;
};

// Call while handling an exception. Whatever is not an Error is worth a retry.
Failure current_failure();
[[noreturn]] void rethrow(const Failure& failure);

struct TaskResult {
  std::vector<DataFile> files;
  uint64_t rows = 0;
  std::string summary;  // For the job's kind to read.
};

struct Commit {
  AttemptId attempt = 0;
  std::string worker;
  uint64_t granted_term = 0;
  uint64_t term = 0;
  TaskResult result;
};

struct Task {
  std::string params;  // For the job's kind to read.
  std::optional<Commit> commit;
  uint32_t running = 0;   // Live attempts.
  uint32_t failures = 0;  // Attempts that reported an error.
  uint32_t losses = 0;    // Attempts whose worker went silent.
  uint32_t redone = 0;    // Commits taken back because their output was lost.
};

struct Phase {
  std::string name;
  std::string params;      // What all its tasks share.
  bool throttled = false;  // Its rows count against the job's rate.
  uint64_t rows = 0;       // What its tasks will add up to, or 0 if that is unknown.
  std::vector<Task> tasks;
  uint32_t tasks_done = 0;
};

// Stored: append only.
enum class JobState : uint8_t { running, done, failed, cancelled };

// Something in a job's life that an operator would ask about. Stored: append only.
enum class JobEventKind : uint8_t { failover, attempt_lost, attempt_failed, task_redone };

struct JobEvent {
  JobEventKind kind = JobEventKind::failover;
  int64_t time_ms = 0;
  uint64_t term = 0;
  std::string process;  // The new master, or the worker.
  std::string detail;
};

// What compaction must leave as it is while a job runs.
struct Pin {
  uint64_t version = 0;
  int64_t time_ms = 0;
};

struct Job {
  JobId id = 0;
  std::vector<std::string> request_ids;  // Of those that started or continued it.
  std::string kind;
  std::string table;
  uint64_t fingerprint = 0;         // Equal for a command that is repeated.
  std::string spec;                 // For the job's kind to read.
  std::vector<std::string> inputs;  // Store files that must outlive it.
  uint64_t rows_per_second_max = 0;
  JobState state = JobState::running;
  std::string message;  // Why it failed.
  std::string output;   // For the client that submitted it.
  int64_t started_ms = 0;
  int64_t ended_ms = 0;
  std::vector<Phase> phases;
  std::vector<JobEvent> events;
  uint64_t generation = 0;  // Of its table, if it works on rows. It ends when that does.
  Pin pin;
  bool upkeep = false;  // The master started it.
};

std::string_view state_name(JobState state);

// The files of the phase's committed tasks, in task order.
std::vector<DataFile> output_files(const Phase& phase);

// REQUIRES: the task has committed.
const TaskResult& result_of(const Task& task);
uint64_t committed_rows(const Phase& phase);

}  // namespace sidekey
