#include "coordinator/log/archive.h"

namespace sidekey {
namespace {

constexpr uint64_t long_log_slots = 200;
constexpr size_t addenda_max = 1000;
// Waiting for the log to reach this share of the snapshot's size keeps the cost of snapshots in
// proportion to the work done, however large the state.
constexpr uint64_t snapshot_to_log_ratio = 4;

}  // namespace

Archive::Archive(Store& store, StoreClaim claim, Replica replica, Saved saved,
                 std::deque<LogSlot> recent)
    : store_(store), claim_(std::move(claim)), replica_(std::move(replica)), saved_(saved) {
  has_all_slots_ = replica_.slot - recent.size() <= saved_.snapshot_slot();
  for (LogSlot& slot : recent) {
    if (slot.number > saved_.snapshot_slot()) bytes_since_snapshot_ += slot.bytes.size();
    if (slot.number > saved_.slot) unsaved_.push_back(std::move(slot));
  }
}

void Archive::follow(LogSlot slot, const std::function<void(const Record&)>& see) {
  replica_.replay(slot, "the log", store_, see);
  bytes_since_snapshot_ += slot.bytes.size();
  unsaved_.push_back(std::move(slot));
}

bool Archive::is_snapshot_worthwhile() {
  if (!saved_.snapshot || !has_all_slots_ || saved_.has_gap || saved_.addenda >= addenda_max)
    return true;
  if (!snapshot_bytes_) {
    // If the snapshot is gone or out of reach, the next try replaces it.
    snapshot_bytes_ = 0;
    snapshot_bytes_ = snapshot_bytes(store_, *saved_.snapshot);
  }
  return bytes_since_snapshot_ >= *snapshot_bytes_ / snapshot_to_log_ratio;
}

void Archive::save() {
  if (saved_.slot >= replica_.state_slot) return;
  if (is_snapshot_worthwhile()) {
    write_whole();
    return;
  }
  write_addendum(store_, state().epoch.incarnation, unsaved_);
  saved_.slot = replica_.slot;
  ++saved_.addenda;
  unsaved_.clear();
}

void Archive::shorten_log() {
  if (replica_.state_slot - saved_.snapshot_slot() >= long_log_slots && is_snapshot_worthwhile())
    write_whole();
}

void Archive::write_whole() {
  const LogPosition position{.incarnation = state().epoch.incarnation, .slot = replica_.state_slot};
  const uint64_t bytes = write_snapshot(store_, state(), position.slot);
  // A recovery changes the store's identity and then looks for snapshots. So either it will see
  // this snapshot, or this check stops the master before it removes the one that the recovery
  // chose.
  require_store_is_ours();
  saved_ = {.snapshot = position, .slot = position.slot};
  snapshot_bytes_ = bytes;
  unsaved_.clear();
  bytes_since_snapshot_ = 0;
  has_all_slots_ = true;
  remove_superseded(store_, position);
}

void Archive::remove_leftovers() {
  const auto newest = newest_snapshot(store_);
  require_store_is_ours();
  if (newest) remove_superseded(store_, *newest);
}

}  // namespace sidekey
