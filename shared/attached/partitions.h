// Hive's `name=value` folders.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/model/catalog.h"
#include "shared/source/sources.h"
#include "shared/table/column.h"

namespace sidekey {

struct PartitionValue {
  std::string name;
  std::optional<std::string> value;  // None for Hive's null partition.
};

// Below the table's folder; for a table of one file, that file's name.
std::string_view path_of(const Attachment& table, const OutsideFile& file);
std::string_view folder_of(const Attachment& table, const OutsideFile& file);

// Those of a relative folder, outermost first, with `%XX` decoded. Of two with one name, the outer
// counts.
std::vector<PartitionValue> partitions_of(std::string_view folder);

// Adds the cell that the rows in `folder` have for a partition column. Refuses one of another type.
void push_partition_cell(std::string_view folder, const ColumnDef& column, Column& cells);

// How a PartitionChoice would name the file's partition.
std::string partition_text(const Attachment& table, const OutsideFile& file,
                           const ColumnDef& column);
bool is_chosen(const PartitionChoice& choice, const Attachment& table, const OutsideFile& file);

// Refuses a column that is no partition column, and a value that is not of its type.
PartitionChoice choose_partitions(const Table& table, const std::string& column,
                                  const std::vector<std::string>& values);

// Whether the column is `_file`, and not one of that name in the files.
bool names_the_file(const Attachment& table, const ColumnDef& column);

}  // namespace sidekey
