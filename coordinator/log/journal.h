#pragma once

#include "coordinator/core/apply.h"
#include "coordinator/log/owner.h"
#include "shared/base/clock.h"
#include "shared/store/identity.h"

namespace sidekey {

// The weightiest change that the log has and the newest snapshot lacks.
enum class Unsaved : uint8_t { progress, change, job_ended };

// Keeps a State in step with the log and its snapshots.
//
// A master applies records at once and appends them in groups, so until flush() has succeeded its
// state is ahead of the log, and it must tell nobody and delete nothing.
class Journal {
 public:
  // `new_cluster` is the id to give a store and log that are both new.
  Journal(Log& log, Store& store, const Clock& clock, std::string new_cluster)
      : log_(log), store_(store), clock_(clock), new_cluster_(std::move(new_cluster)) {}

  [[nodiscard]] const State& state() const { return state_; }
  // Empty until the first catch_up().
  [[nodiscard]] const std::string& cluster() const { return identity_.cluster; }

  // Applies what others have appended. Refuses a store and a log that do not belong together.
  void catch_up();
  // Catches up after winning the lead. It also refuses a log that is older than the store.
  void catch_up_to_lead();
  // Forgets the state, with whatever was not flushed.
  void reset();

  // REQUIRES: no flush() has thrown since the last that returned.
  Verdict propose(Record record);
  // No record proposed from now on has an earlier time.
  int64_t time_ms();
  [[nodiscard]] bool has_unflushed() const { return !pending_.records.empty(); }
  // Returns false if the lead is lost. If it throws, call it again: it resends the same bytes to
  // the same slot, since the first try may yet land.
  bool flush();

  [[nodiscard]] Unsaved unsaved() const { return unsaved_; }
  [[nodiscard]] bool log_is_long() const;
  // Snapshots the state, and trims the log. REQUIRES: nothing is unflushed.
  void checkpoint();
  // Finishes a checkpoint that was cut short, and clears up after a deposed master's.
  void remove_old_snapshots();
  // Refuses to go on once a recovery has taken over the store.
  void require_store_is_ours();
  // For a recovery, which is about to take the store from whoever owns it.
  void disregard_owner() { regards_owner_ = false; }

 private:
  void load();
  Identity settle_identity();
  void replay(const LogSlot& slot);
  Verdict take(const Record& record, int64_t time_ms);

  Log& log_;
  Store& store_;
  const Clock& clock_;
  std::string new_cluster_;
  Identity identity_;
  bool regards_owner_ = true;
  std::optional<StoreOwner> owner_;

  bool loaded_ = false;
  State state_;
  uint64_t slot_ = 0;  // The last that is both durable and applied.
  LogEntry pending_;
  std::string sending_;

  uint64_t snapshot_slot_ = 0;
  size_t snapshot_bytes_ = 0;
  size_t bytes_since_snapshot_ = 0;
  Unsaved unsaved_ = Unsaved::progress;
};

}  // namespace sidekey
