// Turns what log format 1 (sidekey 0.2.0) stored into today's form, as each struct is decoded. No
// other code needs to know the old forms.
#include <array>
#include <utility>

#include "shared/model/job.h"

namespace sidekey {

void upgrade_stored(IndexDef& index) {
  constexpr std::array numbered_kinds{"global", "table", "bloom", "minmax", "bitmap", "btree"};
  if (!index.kind.empty()) return;
  if (index.kind_number >= numbered_kinds.size())
    fail(ErrorKind::corrupt, "an index has the unknown kind {}", index.kind_number);
  index.kind = numbered_kinds[std::exchange(index.kind_number, 0)];
}

void upgrade_stored(Attachment& attachment) {
  if (attachment.kind.empty()) attachment.kind = Attachment().kind;
}

// The params of a load's tasks began with a line that named their phase. No params of today can
// begin that way: they are Cap'n Proto messages, or three numbers.
void upgrade_stored(Phase& phase) {
  const std::string line = phase.name + '\n';
  for (Task& task : phase.tasks)
    if (task.params.starts_with(line)) task.params.erase(0, line.size());
}

}  // namespace sidekey
