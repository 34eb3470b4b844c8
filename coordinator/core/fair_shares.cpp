#include "coordinator/core/fair_shares.h"

#include <algorithm>
#include <tuple>

namespace sidekey {
namespace {

// A job is a newcomer until its tasks have run this long in all. Newcomers win ties, which sees a
// small job through all its phases even with one slot.
constexpr Millis newcomer_time{10'000};
// How long a job waits for a slot before it takes one. Most tasks end by themselves within this
// time, and then no work is lost.
constexpr Millis patience{2000};
// An old attempt has more work to lose, so the wait is at least its age divided by this.
constexpr int patience_share = 4;
constexpr size_t interruptions_max = 3;

}  // namespace

TaskRef FairShares::pick(const State& state, std::span<const TaskRef> waiting) {
  if (waiting.size() == 1) return waiting[0];
  std::map<JobId, size_t> held;
  for (const auto& [id, attempt] : state.attempts) ++held[attempt.task.job];
  const TaskRef next = std::ranges::min(waiting, {}, [&](TaskRef task) {
    const Account& account = accounts_[task.job];
    return std::tuple(held[task.job], account.spent, account.last_turn);
  });
  accounts_[next.job].last_turn = ++turns_;
  return next;
}

void FairShares::spent(JobId job, Millis slot_time) {
  Millis& spent = accounts_[job].spent;
  spent = std::min(spent + slot_time, newcomer_time);
}

// The attempt that should give its slot to `job`, or null. Among those that owe it one, that is the
// youngest attempt of the job that holds the most slots.
const FairShares::Holder* FairShares::giver_for(JobId job, std::span<const Holder> holders,
                                                std::map<JobId, size_t>& held) {
  const bool shut_out = held[job] == 0 && accounts_[job].spent < newcomer_time;
  const auto rank = [&](const Holder& holder) {
    return std::pair(held[holder.task.job], holder.attempt);
  };
  const Holder* giver = nullptr;
  for (const Holder& holder : holders) {
    const JobId other = holder.task.job;
    const bool has_surplus = held[other] >= held[job] + 2;
    const bool may_be_interrupted =
        accounts_[other].interrupted.count(holder.task) < interruptions_max;
    const bool owes = has_surplus || (shut_out && may_be_interrupted);
    if (holder.movable && owes && (giver == nullptr || rank(holder) > rank(*giver)))
      giver = &holder;
  }
  return giver;
}

std::optional<FairShares::Handover> FairShares::overdue(std::span<const Holder> holders,
                                                        std::span<const TaskRef> waiting,
                                                        Millis now) {
  for (auto& [job, account] : accounts_)
    if (!std::ranges::contains(waiting, job, &TaskRef::job)) account.owed_since.reset();
  std::map<JobId, size_t> held;
  for (const Holder& holder : holders) ++held[holder.task.job];
  for (const TaskRef task : waiting) {
    std::optional<Millis>& owed_since = accounts_[task.job].owed_since;
    const Holder* giver = giver_for(task.job, holders, held);
    if (giver == nullptr) {
      owed_since.reset();
      continue;
    }
    if (!owed_since) owed_since = now;
    // A throttled attempt has spent most of its age waiting, so it has little work to lose.
    const Millis wait =
        giver->throttled ? patience : std::max(patience, giver->age / patience_share);
    if (now - *owed_since < wait) continue;
    spent(giver->task.job, newcomer_time);
    if (held[giver->task.job] == 1) accounts_[giver->task.job].interrupted.insert(giver->task);
    return Handover{.from = giver->attempt, .to = task};
  }
  return std::nullopt;
}

}  // namespace sidekey
