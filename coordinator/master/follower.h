#pragma once

#include "coordinator/master/job_driver.h"
#include "coordinator/master/read_router.h"
#include "tables/drift.h"

namespace sidekey {

// Keeps the indexes of attached tables up to date. The master reads no files, so now and then it
// has a worker look at each table. Only if that finds a change does it start a job.
class Follower {
 public:
  // With an interval of 0 it does nothing.
  Follower(const State& state, JobDriver& jobs, ReadRouter& reads, Millis interval)
      : state_(state), jobs_(jobs), reads_(reads), interval_(interval) {}

  void step(Millis now);

 private:
  struct Watch {
    Millis next_look{};
    bool is_looking = false;
    std::optional<Reply> answer;
    std::string obstacle;  // The same one is not logged twice in a row.
  };

  void find_tables(Millis now);
  void look_at(const Table& table, Watch& watch, Millis now);
  void act_on(const Reply& answer, const Table& table, Watch& watch, Millis now);
  [[nodiscard]] bool is_busy(const Index& index) const;

  const State& state_;
  JobDriver& jobs_;
  ReadRouter& reads_;
  Millis interval_;
  Millis next_round_{};
  // A watch outlives the look that is under way for it.
  std::map<std::string, Watch> watches_;
};

}  // namespace sidekey
