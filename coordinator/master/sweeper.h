#pragma once

#include "coordinator/log/journal.h"
#include "coordinator/master/client_files.h"

namespace sidekey {

// Takes snapshots, and removes dead files (core/liveness.h).
//
// Invariant: a snapshot that shows a file dead is in the store before the file goes, so a recovery
// finds every file that it knows.
class Sweeper {
 public:
  Sweeper(Journal& journal, Store& store, const ClientFiles& clients)
      : journal_(journal), store_(store), clients_(clients) {}

  void on_files_released() { sweep_wanted_ = true; }

  // Does what is due. REQUIRES: nothing is unflushed.
  void run(Millis now);

 private:
  void sweep();

  Journal& journal_;
  Store& store_;
  const ClientFiles& clients_;

  bool sweep_wanted_ = true;
  bool is_first_sweep_ = true;
  Millis last_sweep_{};
  Millis last_snapshot_{};
  Millis resting_until_{};
};

}  // namespace sidekey
