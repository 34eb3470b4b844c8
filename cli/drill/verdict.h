// Judges a drill by what the job's own history says, not by what the drill meant to do.
#pragma once

#include "shared/rpc/messages.h"

namespace sidekey {

// A fault, and how things stood just before it.
struct Strike {
  std::string fault;
  int64_t time_ms = 0;              // Since 1970.
  uint64_t ended_term = 0;          // The term that it should end, if it struck a master.
  std::string worker;               // The one that it struck, if any.
  std::vector<TaskStatus> running;  // Empty if the build's scan was over.
};

struct Evidence {
  std::vector<Strike> strikes;
  JobStatus job;  // After its end, with tasks and events.
  int build_status = 0;
  int verify_status = 0;
  std::string checksum;
  std::string expected_checksum;
};

// Why the drill failed; nothing if it passed.
std::vector<std::string> objections(const Evidence& evidence);

}  // namespace sidekey
