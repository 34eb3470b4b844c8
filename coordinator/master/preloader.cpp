#include "coordinator/master/preloader.h"

#include <algorithm>

#include "indexes/index_kind.h"
#include "shared/rpc/preload.h"

namespace sidekey {
namespace {

constexpr Millis look_interval{200};

}  // namespace

void Preloader::tell(const Table& table, const std::set<PeerId>& workers) {
  const auto shared = std::make_shared<const Table>(table);
  for (const PeerId worker : workers)
    outbox_.send(worker, ReadCall{.table = shared, .kind = preload_read});
}

void Preloader::on_job_ended(JobId job) {
  const auto made = [&](const auto& named) {
    return named.second.job == job && wants_preloading(named.second);
  };
  for (const auto& [name, table] : state_.catalog.tables)
    if (std::ranges::any_of(table.indexes, made)) tell(table, greeted_);
}

void Preloader::greet_new_workers(Millis now) {
  if (now < next_look_) return;
  next_look_ = now + look_interval;
  std::set<PeerId> present;
  std::set<PeerId> fresh;
  for (const auto& [name, view] : roster_.workers()) {
    if (!view.peer) continue;
    present.insert(*view.peer);
    if (!greeted_.contains(*view.peer)) fresh.insert(*view.peer);
  }
  greeted_ = std::move(present);
  for (const auto& [name, table] : state_.catalog.tables)
    if (!fresh.empty() && std::ranges::any_of(table.indexes, [](const auto& named) {
          return wants_preloading(named.second);
        }))
      tell(table, fresh);
}

}  // namespace sidekey
