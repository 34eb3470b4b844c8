#include "coordinator/log/journal.h"

#include "coordinator/log/snapshot.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

constexpr size_t entry_bytes_max = 64 * kibibyte;
constexpr uint64_t long_log_slots = 200;

}  // namespace

Identity Journal::settle_identity() {
  // The log's identity is written before the store's, and read after it. So a coordinator that
  // starts beside another never sees a store with an identity and a log without.
  std::optional<Identity> in_store = read_identity(store_);
  std::optional<std::string> text = log_.identity();
  if (!text && in_store)
    refuse(
        "the store {} belongs to a cluster, and {} is empty; check " SETTING("store") " and " SETTING("etcd") ", or if the "
        "log is lost, run `sidekey recover`",
        store_.uri(), log_.description());
  if (!text) text = log_.claim_identity(format_identity({.cluster = new_cluster_}));
  Identity in_log = parse_identity(*text, log_.description());
  if (!in_store && in_log.incarnation == 1 && log_.read(0).empty()) write_identity(store_, in_log);
  if (!in_store) in_store = read_identity(store_);
  if (!in_store)
    refuse("{} belongs to a cluster, and the store {} is empty; check " SETTING("store"),
           log_.description(), store_.uri());
  if (in_store->cluster != in_log.cluster)
    refuse("the store {} belongs to cluster {}, and {} to cluster {}", store_.uri(),
           in_store->cluster, log_.description(), in_log.cluster);
  if (*in_store != in_log)
    refuse("the store {} has been recovered into another log, and {} is out of date", store_.uri(),
           log_.description());
  if (regards_owner_) owner_.emplace(log_, in_log).claim(store_);
  return in_log;
}

void Journal::load() {
  identity_ = settle_identity();
  const auto newest = newest_snapshot(store_);
  if (newest && newest->incarnation != identity_.incarnation)
    refuse(
        "the newest snapshot in {} is not of the cluster's incarnation; run `sidekey recover` "
        "again",
        store_.uri());
  state_ = newest ? read_snapshot(store_, *newest)
                  : State{.epoch = {.incarnation = identity_.incarnation}};
  slot_ = snapshot_slot_ = newest ? newest->slot : 0;
  bytes_since_snapshot_ = 0;
  unsaved_ = Unsaved::progress;
  loaded_ = true;
}

void Journal::reset() {
  loaded_ = false;
  pending_ = {};
  sending_.clear();
}

Verdict Journal::take(const Record& record, int64_t time_ms) {
  if (std::holds_alternative<StartJob>(record) || std::holds_alternative<CommitWrites>(record))
    unsaved_ = std::max(unsaved_, Unsaved::change);
  if (std::holds_alternative<EndJob>(record)) unsaved_ = Unsaved::job_ended;
  return apply(state_, record, time_ms);
}

void Journal::replay(const LogSlot& slot) {
  LogEntry entry =
      unpack_entry(slot.bytes, fmt::format("slot {} of {}", slot.number, log_.description()));
  if (const std::string spill = entry.spill; !spill.empty())
    entry = unpack_entry(store_.get(spill), spill);
  for (const Record& record : entry.records)
    if (take(record, entry.time_ms) != Verdict::accepted)
      refuse("slot {} of {} does not follow from the slots before it", slot.number,
             log_.description());
  slot_ = slot.number;
  bytes_since_snapshot_ += slot.bytes.size();
}

void Journal::catch_up() {
  try {
    if (!loaded_) load();
    for (std::vector<LogSlot> slots; !(slots = log_.read(slot_ + 1)).empty();) {
      for (const LogSlot& slot : slots) {
        if (slot.number != slot_ + 1)
          fail(ErrorKind::corrupt, "{} lacks slot {}, and no snapshot that was read covers it",
               log_.description(), slot_ + 1);
        replay(slot);
      }
    }
  } catch (const Error& error) {
    // The master may have moved what is missing into a newer snapshot.
    if (error.kind() == ErrorKind::corrupt) reset();
    throw;
  }
}

void Journal::catch_up_to_lead() {
  if (loaded_ && settle_identity() != identity_) reset();
  catch_up();
  const auto newest = newest_snapshot(store_);
  // Trimming keeps a snapshot's own slot, so a sound log always ends with the last one applied.
  const bool snapshot_is_ahead = newest && newest->slot > slot_;
  if (snapshot_is_ahead || (slot_ > 0 && log_.read(slot_).empty())) {
    // A sound log looks like this too, if this process was paused while a successor moved on.
    if (!log_.confirm_lead()) fail(ErrorKind::unavailable, "the lead was lost as soon as won");
    refuse("{} is older than the store {}; empty it and run `sidekey recover`", log_.description(),
           store_.uri());
  }
  if (newest) snapshot_slot_ = std::max(snapshot_slot_, newest->slot);
}

int64_t Journal::time_ms() {
  if (pending_.records.empty())
    pending_.time_ms = std::max({pending_.time_ms, state_.time_ms, clock_.calendar_time().count()});
  return pending_.time_ms;
}

Verdict Journal::propose(Record record) {
  invariant(sending_.empty(), "nothing is proposed while an append is in doubt");

  const Verdict verdict = take(record, time_ms());
  if (verdict == Verdict::accepted) pending_.records.push_back(std::move(record));
  return verdict;
}

bool Journal::flush() {
  if (!has_unflushed()) return true;
  if (sending_.empty()) sending_ = pack_entry(pending_);
  if (sending_.size() > entry_bytes_max)
    sending_ = pack_entry(
        {.spill = write_spill(store_, {.incarnation = identity_.incarnation, .slot = slot_ + 1},
                              sending_)});
  if (!log_.append(slot_ + 1, sending_)) return false;
  ++slot_;
  bytes_since_snapshot_ += sending_.size();
  pending_ = {};
  sending_.clear();
  return true;
}

// Waiting for the log to reach a share of the snapshot's size keeps the cost of snapshots in
// proportion to the work done, however large the state.
bool Journal::log_is_long() const {
  return slot_ - snapshot_slot_ >= long_log_slots && bytes_since_snapshot_ >= snapshot_bytes_ / 4;
}

void Journal::checkpoint() {
  invariant(!has_unflushed(), "a snapshot holds only what is durable");
  if (snapshot_slot_ == slot_) return;
  snapshot_bytes_ = write_snapshot(store_, state_, slot_);
  // A recovery changes the store's identity and then looks for snapshots. So either it will see
  // this snapshot, or this check stops the master before it removes the one that the recovery
  // chose.
  require_store_is_ours();
  snapshot_slot_ = slot_;
  bytes_since_snapshot_ = 0;
  unsaved_ = Unsaved::progress;
  log_.trim(slot_);
  remove_superseded(store_, {.incarnation = identity_.incarnation, .slot = slot_});
}

void Journal::remove_old_snapshots() {
  // A deposed master's last snapshot may land late, and be newer than the one that this knows.
  if (const auto newest = newest_snapshot(store_); newest && newest->slot > snapshot_slot_)
    checkpoint();
  remove_superseded(store_, {.incarnation = identity_.incarnation, .slot = snapshot_slot_});
}

void Journal::require_store_is_ours() {
  const auto in_store = read_identity(store_);
  if (!in_store)
    fail(ErrorKind::unavailable, "the store {} has lost its identity; is it still mounted?",
         store_.uri());
  if (*in_store != identity_)
    refuse("the store {} has been recovered into another log, so this coordinator stops",
           store_.uri());
  if (owner_ && owner_->has_rival(store_))
    refuse("a copy of {} has taken the store {}, so this coordinator stops", log_.description(),
           store_.uri());
}

}  // namespace sidekey
