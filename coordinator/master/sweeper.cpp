#include "coordinator/master/sweeper.h"

#include "coordinator/core/liveness.h"
#include "shared/base/log.h"
#include "shared/store/file_name.h"

namespace sidekey {
namespace {

// Sweeps also run unasked, since an attempt that was stopped or given up for lost may still write.
constexpr Millis sweep_interval{10'000};
constexpr Millis snapshot_delay_max{2000};
constexpr Millis rest_after_failed_sweep{1000};

}  // namespace

void Sweeper::run(Millis now) {
  if (now < resting_until_) return;
  const Unsaved unsaved = journal_.unsaved();
  const bool snapshot_due =
      unsaved == Unsaved::job_ended || journal_.log_is_long() ||
      (unsaved == Unsaved::change && now - last_snapshot_ >= snapshot_delay_max);
  try {
    if (snapshot_due) {
      journal_.checkpoint();
      last_snapshot_ = now;
    }
    if (sweep_wanted_ || now - last_sweep_ >= sweep_interval) {
      sweep();
      sweep_wanted_ = false;
      last_sweep_ = now;
    }
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::invalid) throw;
    log_warning("the snapshot or sweep will be tried again: {}", error.what());
    resting_until_ = now + rest_after_failed_sweep;
  }
}

void Sweeper::sweep() {
  const std::vector<std::string> dead =
      dead_files(journal_.state(), store_.list(data_folder), clients_.held());
  if (!dead.empty()) journal_.checkpoint();
  journal_.require_store_is_ours();
  store_.remove_all(dead);
  journal_.remove_old_snapshots();
  // Only a coordinator that died leaves unfinished files, so one look in each term is enough.
  if (std::exchange(is_first_sweep_, false)) store_.discard_unfinished();
}

}  // namespace sidekey
