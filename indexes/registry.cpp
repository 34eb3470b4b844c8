#include <algorithm>

#include "indexes/index_kind.h"
#include "shared/base/text.h"

namespace sidekey {

// The kind that indexes/NAME/ defines as `const IndexKind& NAME_indexes()`. The log stores NAME, so
// it must never change.
#define KIND(NAME)                     \
  NamedIndexKind(#NAME, [] {           \
    const IndexKind& NAME##_indexes(); \
    return &NAME##_indexes();          \
  }())

std::span<const NamedIndexKind> index_kinds() {
  static const std::vector kinds{
      KIND(global),  // An entry for each row, in SST files.
      KIND(table),   // Sorted and sharded copies of columns, in Parquet.
      KIND(bloom),   // A filter of each zone's values.
      KIND(minmax),  // Each zone's least and greatest value.
      KIND(bitmap),  // The rows that have each value.
      KIND(btree),   // The zones that have each value.
      KIND(ngram),   // A filter of the runs of letters in each zone.
  };
  return kinds;
}

const IndexKind& index_kind(std::string_view name) {
  const auto found = std::ranges::find(index_kinds(), name, &NamedIndexKind::name);
  if (found == index_kinds().end())
    refuse("this sidekey has no index kind {}; use a newer sidekey", quote(name));
  return *found->kind;
}

}  // namespace sidekey
