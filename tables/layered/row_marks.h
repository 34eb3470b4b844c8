// What a layer says about a row as a whole, as bits of one word. A row with none has a cell there.
#pragma once

#include <algorithm>
#include <span>

#include "shared/base/error.h"
#include "shared/model/catalog.h"

namespace sidekey {

using RowMarks = uint64_t;

// The layer only deletes from the row.
constexpr RowMarks hollow_mark = 1;
// Every other bit hides one family's cells in the layers below.
constexpr RowMarks row_deleted_marks = ~hollow_mark;

// A row is there while it has a cell. One that is loaded with none gets this one, whose family has
// no name and so cannot be asked for.
inline const ColumnDef presence_column{.name = ":"};

inline RowMarks family_deleted_mark(std::span<const Family> families, std::string_view family) {
  if (family.empty()) return 2;
  return RowMarks{4} << (std::ranges::find(families, family, &Family::name) - families.begin());
}

}  // namespace sidekey
