#include "coordinator/core/fair_shares.h"

#include <algorithm>
#include <tuple>

namespace sidekey {
namespace {

// Until a job has had this much of slots' time it wins ties, which sees a small job through all its
// phases even with one slot.
constexpr Millis newcomer_time{10'000};
// Most tasks end by themselves within this, and then no work is lost.
constexpr Millis patience{2000};
// The more work an attempt would lose, the longer it is waited for: this part of its age.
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

// The youngest attempt of the job that holds most.
const FairShares::Holder* FairShares::giver_for(JobId job, std::span<const Holder> holders,
                                                std::map<JobId, size_t>& held) {
  const bool shut_out = held[job] == 0 && accounts_[job].spent < newcomer_time;
  const auto rank = [&](const Holder& holder) {
    return std::pair(held[holder.task.job], holder.attempt);
  };
  const Holder* giver = nullptr;
  for (const Holder& holder : holders) {
    const JobId other = holder.task.job;
    const bool owes =
        held[other] >= held[job] + 2 ||
        (shut_out && accounts_[other].interrupted.count(holder.task) < interruptions_max);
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
    // A throttled attempt's age is mostly waiting.
    if (now - *owed_since <
        (giver->throttled ? patience : std::max(patience, giver->age / patience_share)))
      continue;
    spent(giver->task.job, newcomer_time);
    if (held[giver->task.job] == 1) accounts_[giver->task.job].interrupted.insert(giver->task);
    return Handover{.from = giver->attempt, .to = task};
  }
  return std::nullopt;
}

}  // namespace sidekey
