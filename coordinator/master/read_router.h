#pragma once

#include <memory>

#include "coordinator/master/outbox.h"
#include "coordinator/master/roster.h"
#include "coordinator/master/usage_book.h"

namespace sidekey {

// Passes clients' reads to workers, and the answers back. A read changes nothing, so when its
// worker goes silent it is sent to another, unless it may be what kills them.
class ReadRouter {
 public:
  // Ids start from the term, so that a late answer to an earlier term's read matches none.
  ReadRouter(const Roster& roster, Outbox& outbox, UsageBook& usage, uint64_t term)
      : roster_(roster), outbox_(outbox), usage_(usage), last_id_(term << 40) {}

  void add(PeerId client, uint64_t request, std::shared_ptr<const Table> table, Read read,
           Millis now);
  // For a read of the master's own. Its table's files are not held for it, so it may fail.
  void ask(std::shared_ptr<const Table> table, Read read, Millis now,
           std::function<void(Reply)> take);
  void on_reply(Reply reply);
  void on_closed(PeerId peer);
  void route(Millis now);
  [[nodiscard]] bool awaits(const std::string& worker) const;

 private:
  struct Pending {
    std::optional<PeerId> client;
    std::function<void(Reply)> take;
    std::shared_ptr<const Table> table;
    Read read;
    Millis unserved_since;
    std::string worker;
    std::optional<PeerId> worker_peer;
    bool worker_was_leaving = false;
    uint32_t workers_lost = 0;
  };

  [[nodiscard]] bool is_being_served(const Pending& pending, Millis now) const;
  bool send(uint64_t id, Pending& pending, Millis now);

  const Roster& roster_;
  Outbox& outbox_;
  UsageBook& usage_;
  std::map<uint64_t, Pending> pending_;
  uint64_t last_id_;
  std::string last_worker_;
};

}  // namespace sidekey
