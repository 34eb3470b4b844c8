#pragma once

#include "shared/model/catalog.h"

namespace sidekey {

// Hive's name for the partition of the rows that lack a value.
constexpr std::string_view null_partition = "__HIVE_DEFAULT_PARTITION__";

// Refuses a column that is no partition column, and a value that is not of its type.
PartitionChoice choose_partitions(const Table& table, const std::string& column,
                                  const std::vector<std::string>& values);

}  // namespace sidekey
