// Changes to the catalog that need no task. They are jobs, so that a retry finds its first outcome.
// Twins: alter.capnp.
#pragma once

#include "jobs/job_kind.h"

namespace sidekey {

// An empty table whose rows may have any qualifiers.
struct CreateTable {
  std::vector<Family> families;
};
// With its indexes.
struct DropTable {
  bool only_if_disabled = false;
};
// A disabled table takes no reads and no writes.
struct SetDisabled {
  bool disabled = false;
};
struct SetIndexStates {
  std::vector<std::string> names;
  IndexState state = IndexState::active;
};
using Alteration = std::variant<CreateTable, DropTable, SetDisabled, SetIndexStates>;

const JobKind& alter_kind();

}  // namespace sidekey
