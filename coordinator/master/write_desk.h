#pragma once

#include <deque>

#include "coordinator/master/client_files.h"
#include "coordinator/master/job_driver.h"
#include "coordinator/master/outbox.h"
#include "tables/layered/write_buffer.h"

namespace sidekey {

// Commits puts and deletes. The writes that a table gets in one step share one layer and one
// append, and nothing is read for them.
//
// A small layer travels inside its record, so a single put costs one append and no file. While it
// stays small and on top, and no job has started that could stand on it, the next writes replace
// it by a larger one.
class WriteDesk {
 public:
  WriteDesk(Journal& journal, const JobDriver& jobs, ClientFiles& files, Outbox& outbox)
      : journal_(journal), state_(journal.state()), jobs_(jobs), files_(files), outbox_(outbox) {}

  void add(PeerId peer, uint64_t request, Write write, Millis now);
  void commit(Millis now);

 private:
  struct Waiting {
    PeerId peer;
    uint64_t request;
    Write write;
    Millis since;
  };
  struct OpenLayer {
    WriteBuffer buffer;
    uint64_t version = 0;
    int64_t oldest_ms = 0;
    JobId next_job = 0;
  };

  bool must_wait(const std::string& table, std::deque<Waiting>& queue, Millis now);
  void commit_group(const Table& table, std::deque<Waiting>& queue);
  [[nodiscard]] bool has_landed(const Write& write, const CommitWrites& group) const;
  OpenLayer& open_layer(const Table& table);
  void log_layer(OpenLayer& open, CommitWrites group);
  void reply(const Waiting& waiting, const std::optional<Failure>& failure);

  Journal& journal_;
  const State& state_;
  const JobDriver& jobs_;
  ClientFiles& files_;
  Outbox& outbox_;
  std::map<std::string, std::deque<Waiting>> queues_;  // By table.
  std::map<std::string, OpenLayer> open_layers_;
};

}  // namespace sidekey
