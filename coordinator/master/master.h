#pragma once

#include "coordinator/master/dispatcher.h"
#include "coordinator/master/job_watch.h"
#include "coordinator/master/preloader.h"
#include "coordinator/master/read_router.h"
#include "coordinator/master/sweeper.h"
#include "coordinator/master/upkeep.h"
#include "coordinator/master/write_desk.h"

namespace sidekey {

// A coordinator's work during one term. It proposes records and fills an outbox; its owner flushes
// the first before sending the second.
class Master {
 public:
  Master(Journal& journal, Store& store, const JobKinds& kinds, bool inherits_attempts);

  void on_message(PeerId peer, Message message);
  void on_closed(PeerId peer);
  // `elapsed` is the time in which this master could have heard from its workers.
  void step(Millis elapsed);
  // REQUIRES: nothing is unflushed.
  void tidy() { sweeper_.run(now_); }
  // Proposes what would otherwise be lost with this master.
  void wind_up() { usage_.save(); }

  Outbox& outbox() { return outbox_; }
  [[nodiscard]] std::vector<std::string> standbys() const;
  [[nodiscard]] ProcessList processes() const;

 private:
  struct Standby {
    std::string address;
    Millis heard;
  };

  void serve(PeerId peer, Request request);
  JobId submit(PeerId peer, const Submit& submit);
  void read(PeerId peer, uint64_t request, Read read);
  void advance_jobs();
  [[nodiscard]] TableList tables(const std::string& name) const;

  Journal& journal_;
  const State& state_;
  Outbox outbox_;
  JobDriver jobs_;
  Dispatcher dispatcher_;
  JobWatch watch_;
  ClientFiles clients_;
  UsageBook usage_;
  ReadRouter reads_;
  WriteDesk writes_;
  Upkeep upkeep_;
  Sweeper sweeper_;
  std::optional<Preloader> preloader_;
  std::map<PeerId, Standby> standbys_;
  Millis now_{};  // Stands still while the master is paused or stalled, so that no lease runs out.
};

}  // namespace sidekey
