#include "indexes/index_kind.h"

#include "indexes/global/spec.h"

namespace sidekey {

IndexOutline IndexKind::outline(const Schema& /*schema*/, const IndexDef& index) const {
  IndexOutline outline{.columns_text = format_key_columns(index)};
  for (const KeyColumn& key : index.key) outline.columns.push_back(key.column);
  return outline;
}

}  // namespace sidekey
