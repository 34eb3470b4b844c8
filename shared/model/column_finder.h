#pragma once

#include <unordered_map>

#include "shared/model/catalog.h"

namespace sidekey {

// Does what find_column does for a name that is being written, at a cost for each name that does
// not grow with the table's width. The table must outlive it.
class ColumnFinder {
 public:
  ColumnFinder(const Table& table, size_t names_to_find);

  ColumnDef find(const std::string& name);

 private:
  [[nodiscard]] std::string key_of(std::string_view qualifier) const;

  const Table& table_;
  std::unordered_multimap<std::string, const ColumnDef*> by_qualifier_;
  Table candidates_;  // The table, with only the columns that the name at hand could mean.
};

}  // namespace sidekey
