#include "coordinator/master/upkeep.h"

namespace sidekey {
namespace {

// Cells expire without any change to the catalog.
constexpr Millis full_look_interval{1000};
// What failed, or what a user cancelled, would otherwise start again at once.
constexpr Millis rest_after_failed_job{10'000};

}  // namespace

void Upkeep::on_job_ended(JobId id, Millis now) {
  next_full_look_ = now;
  const auto ended = state_.jobs.find(id);
  if (ended == state_.jobs.end() || !ended->second.upkeep || ended->second.state == JobState::done)
    return;
  const auto table = state_.catalog.tables.find(ended->second.table);
  if (table != state_.catalog.tables.end() && table->second.generation == ended->second.generation)
    resting_[{ended->second.table, ended->second.kind}] = now + rest_after_failed_job;
}

void Upkeep::start_due_jobs(Millis now) {
  const bool full_look = now >= next_full_look_;
  if (!full_look && seen_revision_ == state_.catalog.revision) return;
  const uint64_t seen = std::exchange(seen_revision_, state_.catalog.revision);
  if (full_look) next_full_look_ = now + full_look_interval;
  std::erase_if(resting_, [&](const auto& each) { return each.second <= now; });
  for (const auto& [name, table] : state_.catalog.tables) {
    if (!full_look && table.revision <= seen) continue;
    for (const auto& [kind_name, kind] : kinds_) {
      if (resting_.contains({name, kind_name})) continue;
      if (auto request = kind->due(table, jobs_.planning()))
        jobs_.start({.kind = kind_name, .table = name, .request = std::move(*request)},
                    /*upkeep=*/true);
    }
  }
}

}  // namespace sidekey
