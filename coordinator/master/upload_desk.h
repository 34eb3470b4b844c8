#pragma once

#include <list>

#include "coordinator/errands.h"
#include "coordinator/master/client_files.h"
#include "coordinator/master/outbox.h"

namespace sidekey {

// Puts the pieces that clients upload into the store, each in an errand.
class UploadDesk {
 public:
  UploadDesk(Store& store, Errands& errands, ClientFiles& files, Outbox& outbox)
      : store_(store), errands_(errands), files_(files), outbox_(outbox) {}

  void add(PeerId peer, uint64_t request, std::string bytes);
  void on_closed(PeerId peer);
  // Answers those whose bytes are stored.
  void answer();

 private:
  struct Pending {
    std::optional<PeerId> peer;  // None once it has gone.
    uint64_t request;
    std::string name;
    std::future<DataFile> stored;
  };

  Store& store_;
  Errands& errands_;
  ClientFiles& files_;
  Outbox& outbox_;
  std::list<Pending> pending_;
};

}  // namespace sidekey
