#include "coordinator/master/follower.h"

#include <algorithm>

#include "shared/base/log.h"
#include "shared/codec/wire.h"
#include "shared/rpc/job_requests.h"

namespace sidekey {
namespace {

// A master steps at every message, and may have many tables.
constexpr Millis round_interval{250};

bool is_followed(const Table& table) {
  return may_drift(table) && !table.disabled &&
         std::ranges::any_of(table.indexes, [](const auto& each) { return is_built(each.second); });
}

}  // namespace

bool Follower::is_busy(const Index& index) const {
  const auto job = state_.jobs.find(index.job);
  return job != state_.jobs.end() && job->second.state == JobState::running;
}

void Follower::find_tables(Millis now) {
  std::erase_if(watches_, [&](const auto& each) {
    const auto table = state_.catalog.tables.find(each.first);
    return !each.second.is_looking &&
           (table == state_.catalog.tables.end() || !is_followed(table->second));
  });
  for (const auto& [name, table] : state_.catalog.tables)
    if (is_followed(table)) watches_.try_emplace(name, Watch{.next_look = now + interval_});
}

void Follower::step(Millis now) {
  if (interval_ == Millis() || now < next_round_) return;
  next_round_ = now + round_interval;
  find_tables(now);
  for (auto& [name, watch] : watches_) {
    if (watch.is_looking) continue;
    const Table& table = state_.catalog.tables.at(name);
    if (const auto answer = std::exchange(watch.answer, std::nullopt))
      act_on(*answer, table, watch, now);
    if (now >= watch.next_look) look_at(table, watch, now);
  }
}

void Follower::look_at(const Table& table, Watch& watch, Millis now) {
  watch.is_looking = true;
  reads_.ask(std::make_shared<const Table>(table), {.table = table.name, .kind = drift_read}, now,
             [&watch](Reply answer) {
               watch.answer = std::move(answer);
               watch.is_looking = false;
             });
}

void Follower::act_on(const Reply& answer, const Table& table, Watch& watch, Millis now) {
  watch.next_look = now + interval_;
  // A job changes the catalog, and `table` with it.
  const std::string name = table.name;
  try {
    if (const auto* failure = std::get_if<Failure>(&answer.body))
      throw Error(failure->kind, failure->message);
    const auto& result = std::get<ReadResult>(answer.body);
    const auto drift = decode<Drift>(result.bytes);
    if (drift.attachment) {
      jobs_.start({.kind = "refresh", .table = name, .request = result.bytes}, /*upkeep=*/true);
      watch.next_look = now + round_interval;
    }
    // Each index may lack other files, so each has a job of its own.
    for (const std::string& behind : drift.indexes_behind) {
      const auto& indexes = state_.catalog.tables.at(name).indexes;
      const auto index = indexes.find(behind);
      if (index != indexes.end() && is_built(index->second) && !is_busy(index->second))
        jobs_.start(
            {.kind = "update", .table = name, .request = encode(UpdateRequest{.names = {behind}})},
            /*upkeep=*/true);
    }
    watch.obstacle.clear();
  } catch (const std::exception& error) {
    if (std::exchange(watch.obstacle, error.what()) != error.what())
      log_warning("cannot follow table {}, and will keep trying: {}", log_field("table", name),
                  error.what());
  }
}

}  // namespace sidekey
