#pragma once

#include "coordinator/log/log.h"
#include "shared/base/clock.h"

namespace sidekey {

// Lets a standby take over without waiting for the master's lease to run out.
//
// When the master's connection closes or its heartbeats stop, the standby asks it through the log
// for a sign of life, and ends its tenure only if none comes. Appends are fenced, so a wrong
// suspicion costs a failover and nothing else.
//
// Only a master that has been heard can be suspected. So where two coordinators cannot reach each
// other, the one that is deposed does not depose the other in turn.
class MasterWatch {
 public:
  explicit MasterWatch(Log& log) : log_(log) {}

  // Another coordinator leads, or none does.
  void forget_master() { was_heard_ = false; }
  void on_heard();
  void on_closed() { has_closed_ = true; }

  // Call after each campaign that was lost. Returns whether it has just ended the master's tenure.
  bool depose_if_dead(Millis now);

 private:
  Log& log_;
  bool was_heard_ = false;
  bool has_closed_ = false;
  // These count only the time in which this process could have heard.
  Millis silence_{};
  std::optional<Millis> since_challenge_;
  Millis last_look_{};

  Millis rest_{};  // After the last suspicion that was wrong.
  Millis resting_until_{};
};

}  // namespace sidekey
