#pragma once

#include "coordinator/log/replica.h"
#include "test/simulation/disk.h"

namespace sidekey::sim {

// Watches the log, the store and the network from outside, and reports a broken promise at the
// moment that it is broken. It replays the log with the product's apply(), but keeps its own
// account of which attempts and files are live.
class Auditor {
 public:
  Auditor(World& world, const Disk& disk) : world_(world), disk_(disk) {}

  void on_append(uint64_t slot, const std::string& bytes);
  void on_loss(const std::string& name, const Process* culprit);
  void on_send(const Message& message);
  // Starts over, from what a recovery restored.
  void restart_from(const State& state);

  // What the log adds up to: all that is durable, and nothing else.
  [[nodiscard]] const State& state() const { return state_; }
  // 0 if no job has come of the request.
  [[nodiscard]] JobId job_of(const std::string& request_id) const;
  [[nodiscard]] bool has_landed(const Write& write) const {
    return writes_.contains({write.writer, write.sequence});
  }
  [[nodiscard]] uint64_t pauses(Pause cause) const { return pauses_.count(cause); }
  // Whether there was a moment at which the catalog named all of these files.
  [[nodiscard]] bool were_published_together(const std::set<std::string>& names) const;
  // The files in the store that nothing needs.
  [[nodiscard]] std::vector<std::string> litter() const;

  // Called when an entry has landed, before its master hears so.
  std::function<void(const LogEntry&)> on_entry;
  // The same for each group of writes, before state() has it.
  std::function<void(const CommitWrites&)> on_writes;

 private:
  void check(const Record& record);
  void check_commit(const CommitAttempt& commit);
  void note_pause(const PauseJob& pause);
  void check_redo(const RedoTask& redo);
  void check_writes(const CommitWrites& writes);
  [[nodiscard]] bool is_whole(const std::string& name) const;
  void note_request(const std::string& request_id, JobId job);
  void note_catalog();
  [[nodiscard]] std::set<std::string> files_of_jobs() const;
  [[nodiscard]] uint64_t snapshot_slot() const;
  [[nodiscard]] uint64_t saved_slot() const;

  World& world_;
  const Disk& disk_;
  State state_{.epoch = {.incarnation = 1}};
  uint64_t slot_ = 0;
  EntryJoiner joiner_;
  std::map<uint64_t, std::string> entries_;
  std::map<AttemptId, GrantAttempt> grants_;
  std::set<AttemptId> given_up_;
  std::set<JobId> paused_;  // By a user.
  std::multiset<Pause> pauses_;
  std::set<TaskRef> committed_;
  std::map<std::string, JobId> requests_;
  std::set<std::pair<std::string, uint64_t>> writes_;
  std::set<std::string> inline_files_;
  // The files of tables and indexes, from each slot on that changed them.
  std::map<uint64_t, std::set<std::string>> published_{{0, {}}};
};

}  // namespace sidekey::sim
