#include "coordinator/master/read_router.h"

#include <algorithm>

namespace sidekey {
namespace {

// A read that kills its worker would otherwise go on to kill them all.
constexpr uint32_t workers_lost_max = 2;

}  // namespace

void ReadRouter::add(PeerId client, uint64_t request, std::shared_ptr<const Table> table, Read read,
                     Millis now) {
  ask(std::move(table), std::move(read), now, [this, client, request](Reply reply) {
    reply.id = request;
    outbox_.send(client, std::move(reply));
  });
  pending_.at(last_id_).client = client;
}

void ReadRouter::ask(std::shared_ptr<const Table> table, Read read, Millis now,
                     std::function<void(Reply)> take) {
  pending_[++last_id_] = {.take = std::move(take),
                          .table = std::move(table),
                          .read = std::move(read),
                          .unserved_since = now};
}

void ReadRouter::on_reply(Reply reply) {
  const auto answered = pending_.extract(reply.id);
  if (answered.empty()) return;
  if (auto* result = std::get_if<ReadResult>(&reply.body); result != nullptr)
    if (const auto usage = std::exchange(result->usage, std::nullopt))
      usage_.count(answered.mapped().table->name, *usage);
  answered.mapped().take(std::move(reply));
}

void ReadRouter::on_closed(PeerId peer) {
  std::erase_if(pending_, [&](const auto& entry) { return entry.second.client == peer; });
  std::vector<uint64_t> suspects;
  for (auto& [id, pending] : pending_)
    if (pending.worker_peer == peer && !pending.worker_was_leaving &&
        ++pending.workers_lost == workers_lost_max)
      suspects.push_back(id);
  for (const uint64_t id : suspects)
    on_reply({.id = id,
              .body = Failure{.kind = ErrorKind::unavailable,
                              .message = fmt::format(
                                  "{} workers in turn were lost while they served this read, "
                                  "so it is not tried again; see their logs",
                                  workers_lost_max)}});
}

bool ReadRouter::awaits(const std::string& worker) const {
  return std::ranges::any_of(pending_,
                             [&](const auto& each) { return each.second.worker == worker; });
}

bool ReadRouter::is_being_served(const Pending& pending, Millis now) const {
  const auto worker = roster_.workers().find(pending.worker);
  return worker != roster_.workers().end() && worker->second.peer == pending.worker_peer &&
         worker->second.responsive(now);
}

bool ReadRouter::send(uint64_t id, Pending& pending, Millis now) {
  const auto& workers = roster_.workers();
  auto worker = workers.upper_bound(last_worker_);
  for (size_t tried = 0; tried < workers.size(); ++tried, ++worker) {
    if (worker == workers.end()) worker = workers.begin();
    const auto& [name, view] = *worker;
    if (!view.peer || !view.responsive(now) || view.leaving) continue;
    pending.worker = last_worker_ = name;
    pending.worker_peer = view.peer;
    outbox_.send(*view.peer, ReadCall{.id = id,
                                      .table = pending.table,
                                      .kind = pending.read.kind,
                                      .params = pending.read.params,
                                      .time_ms = pending.read.time_ms,
                                      .threads = roster_.slots()});
    return true;
  }
  return false;
}

void ReadRouter::route(Millis now) {
  std::vector<uint64_t> unserved;
  for (auto& [id, pending] : pending_) {
    if (const auto worker = roster_.workers().find(pending.worker);
        worker != roster_.workers().end())
      pending.worker_was_leaving = worker->second.leaving;
    if (is_being_served(pending, now) || send(id, pending, now))
      pending.unserved_since = now;
    else if (now - pending.unserved_since > worker_lease)
      unserved.push_back(id);
  }
  for (const uint64_t id : unserved)
    on_reply(
        {.id = id,
         .body = Failure{
             .message = "no worker is connected to read the table; start one with `sidekey worker`",
             .subject = no_worker_subject}});
}

}  // namespace sidekey
