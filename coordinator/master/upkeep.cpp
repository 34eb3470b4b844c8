#include "coordinator/master/upkeep.h"

#include <ranges>

#include "shared/base/log.h"

namespace sidekey {
namespace {

// Tables that have not changed are looked at this often, since their cells expire all the same.
constexpr Millis full_look_interval{1000};
// What failed, or what a user cancelled, would otherwise start again at once.
constexpr Millis rest_after_failed_upkeep{10'000};

}  // namespace

void Upkeep::on_job_ended(JobId id, Millis now) {
  next_full_look_ = now;
  const auto ended = state_.jobs.find(id);
  if (ended == state_.jobs.end()) return;
  const Job& job = ended->second;
  if (job.upkeep && job.state != JobState::done && !has_outlived_table(job, state_.catalog))
    resting_until_[{job.table, job.kind}] = now + rest_after_failed_upkeep;
}

void Upkeep::start_due_jobs(Millis now) {
  const bool full_look = now >= next_full_look_;
  if (!full_look && seen_revision_ == state_.catalog.revision) return;
  const uint64_t seen = std::exchange(seen_revision_, state_.catalog.revision);
  if (full_look) next_full_look_ = now + full_look_interval;
  std::erase_if(resting_until_, [&](const auto& each) { return each.second <= now; });
  std::erase_if(obstacles_, [&](const auto& each) {
    return !state_.catalog.tables.contains(each.first.first);
  });
  for (const auto& [name, table] : state_.catalog.tables) {
    if (!full_look && table.revision <= seen) continue;
    for (const std::string& kind : kinds_ | std::views::keys) start_if_due(table, kind, now);
  }
}

void Upkeep::start_if_due(const Table& table, const std::string& kind, Millis now) {
  const TableAndKind chore{table.name, kind};
  if (resting_until_.contains(chore)) return;
  try {
    if (auto request = kinds_.at(kind)->due(table, jobs_.planning()))
      jobs_.start({.kind = kind, .table = table.name, .request = std::move(*request)},
                  /*upkeep=*/true);
    obstacles_.erase(chore);
  } catch (const std::exception& error) {
    resting_until_[chore] = now + rest_after_failed_upkeep;
    if (std::exchange(obstacles_[chore], error.what()) != error.what())
      log_warning("cannot start the {} job of table {}, and will keep trying: {}",
                  log_field("kind", kind), log_field("table", table.name), error.what());
  }
}

}  // namespace sidekey
