// The index kinds as the registry has them, so that a new kind is tested without being named here.
#pragma once

#include "indexes/zones/zone_kind.h"

namespace sidekey::test {

inline std::vector<std::string> all_index_kinds() {
  std::vector<std::string> names;
  for (const NamedIndexKind& each : index_kinds()) names.emplace_back(each.name);
  return names;
}

inline bool is_zoned(std::string_view kind) { return index_kind(kind).as_zones() != nullptr; }

// Whether such an index can be on a column of this type.
inline bool suits(const std::string& kind, Type type) {
  IndexDef index{.key = {{.column = {.name = "cf:c", .type = type}, .declared = type}},
                 .kind = kind};
  try {
    index_kind(kind).fit_to_types(index);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace sidekey::test
