#pragma once

#include <unordered_map>

#include "formats/columnar/columnar_file.h"
#include "shared/model/catalog.h"

namespace sidekey {

// Finds a table's columns among one file's fields.
class FieldFinder {
 public:
  // Refuses a file that has a name twice. It must outlive the finder.
  explicit FieldFinder(const ColumnarFile& file);

  // The field with the column's name; else the one whose name differs only in letter case or in
  // spaces around it, unless `columns` tell such names apart. Refuses a file that has several.
  [[nodiscard]] std::optional<size_t> find(const ColumnDef& column,
                                           std::span<const ColumnDef> columns);

 private:
  const ColumnarFile& file_;
  std::unordered_map<std::string_view, size_t> by_name_;
  // Made when first needed, since most files have every column under its very name.
  std::unordered_multimap<std::string, size_t> by_folded_name_;
};

}  // namespace sidekey
