#pragma once

#include <memory>
#include <set>

#include "coordinator/core/state.h"
#include "shared/rpc/messages.h"
#include "shared/rpc/network.h"
#include "shared/store/store.h"

namespace sidekey {

// The files that clients hold: tables that they read, and uploads that no job has yet.
//
// A connection is the lease, and it lapses with this master's term. The next master takes a reader
// back only if its revision is still the newest, so a reader fails rather than come up short.
class ClientFiles {
 public:
  ClientFiles(const State& state, Store& store) : state_(state), store_(store) {}

  std::shared_ptr<const Table> pin(PeerId peer, const Read& read);
  // Lets go of the tables of the cursors that the peer has closed.
  void keep_cursors(PeerId peer, uint64_t open_cursors);
  // Keeps all of these for pin() to find, in place of any that the peer held before.
  void hold(PeerId peer, const std::vector<Table>& tables);
  // So that a client's own last read does not keep what its next job frees.
  void unpin(PeerId peer);

  // The master's own files are dead unless something holds them by the next sweep.
  std::string new_file_name(std::string_view extension);
  // Moves the file's content to the store.
  void write_out(DataFile& file);
  DataFile upload(PeerId peer, std::string_view bytes);
  // Throws ErrorKind::unavailable unless the peer holds them all.
  void require_uploads(PeerId peer, const std::vector<std::string>& names) const;
  // A job has them now.
  void hand_over_uploads(PeerId peer, const std::vector<std::string>& names);
  // Returns whether that may have left files dead.
  bool release(PeerId peer);

  [[nodiscard]] std::set<std::string> held() const;

 private:
  struct Holdings {
    std::map<uint32_t, std::shared_ptr<const Table>> pinned;  // By Read::cursor.
    std::set<std::string> uploads;
    std::map<std::string, std::shared_ptr<const Table>> held_tables;
  };

  const State& state_;
  Store& store_;
  std::map<PeerId, Holdings> holdings_;
  uint64_t files_named_ = 0;
};

}  // namespace sidekey
