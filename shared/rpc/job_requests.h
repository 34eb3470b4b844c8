// What the client library asks of the jobs `alter`, `update` and `profile`. Twins:
// job_requests.capnp.
#pragma once

#include <variant>

#include "shared/model/catalog.h"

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

struct UpdateRequest {
  std::vector<std::string> names;  // None means every built index. A zone index must come alone.
  bool rebuild = false;            // From all rows, which leaves one segment.
};

struct ProfileRequest {
  std::vector<std::string> columns;  // As users write them; empty for all.
};

}  // namespace sidekey
