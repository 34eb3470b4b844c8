#pragma once

#include <string>
#include <utility>
#include <vector>

#include "cli/row_printer.h"

namespace sidekey {

// Rows of cells that own their text, so that a command can print them and the HTTP API send them.
struct Listing {
  std::vector<ColumnDef> columns;
  std::vector<std::vector<std::pair<Cell, std::string>>> rows;

  void add(std::initializer_list<Cell> cells);
  [[nodiscard]] std::vector<Cell> cells(size_t row) const;

  void print(OutputFormat format) const;
  // One row, as what goes between the braces of a JSON object.
  [[nodiscard]] std::string members(size_t row) const { return json_members(columns, cells(row)); }
  [[nodiscard]] std::string json_array() const;
};

}  // namespace sidekey
