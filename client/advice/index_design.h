// Finds the indexes that would have saved a table's queries most.
#pragma once

#include "shared/model/insight.h"

namespace sidekey {

struct IndexDesign {
  bool in_columns = false;  // It would be a table index, and not a global one.
  std::vector<std::string> key;
  size_t equal_columns = 0;          // How much of the key its chief queries pin.
  std::vector<std::string> covered;  // Beside the key.
  bool covers_all = false;
  // Of the queries that it serves.
  uint64_t queries = 0;
  uint64_t bytes_read = 0;
  uint64_t bytes_saved = 0;
};

// Most saving first. No two serve the same queries, and none serves those that an index of the
// table already does.
std::vector<IndexDesign> design_indexes(const Table& table, const TableInsight& insight);

}  // namespace sidekey
