// What becomes of a table's indexes when its columns change.
#pragma once

#include "tables/table_snapshot.h"

namespace sidekey {

// Gives the definition's columns the types that they have in `schema`. Refuses one that it lacks.
void fit_to_schema(const Schema& schema, IndexDef& index);

// The attached table with the columns of `newer`. An index follows a renamed column. One whose
// cells are no longer the same covers no file until it is updated, and one that has lost a column
// is INACTIVE until a column of that name is added.
Table with_new_columns(Table table, Attachment newer);

// A table as a query must see it. Its own log may have changed its columns since the catalog last
// heard of them.
struct CurrentTable {
  std::unique_ptr<const Table> changed;  // Null if the catalog is right.
  std::unique_ptr<TableSnapshot> snapshot;
  std::string
      version;  // From TableSnapshot::fix_version, which is given the argument of that name.
};

CurrentTable current_table(FileCache& files, const Table& in_catalog, int64_t time_ms = 0,
                           std::string_view version = {});

}  // namespace sidekey
