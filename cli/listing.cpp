#include "cli/listing.h"

namespace sidekey {

void Listing::add(std::initializer_list<Cell> cells) {
  auto& row = rows.emplace_back();
  for (const Cell& cell : cells)
    row.emplace_back(Cell{.present = cell.present, .word = cell.word}, cell.bytes);
}

std::vector<Cell> Listing::cells(size_t row) const {
  std::vector<Cell> cells;
  for (const auto& [cell, text] : rows[row])
    cells.push_back({.present = cell.present, .word = cell.word, .bytes = text});
  return cells;
}

void Listing::print(OutputFormat format) const {
  RowPrinter printer(format, columns, Escapes::kept);
  for (size_t row = 0; row < rows.size(); ++row) printer.print(cells(row));
  printer.finish();
}

std::string Listing::json_array() const {
  std::string json;
  for (size_t row = 0; row < rows.size(); ++row)
    json += (row == 0 ? "{" : ",{") + members(row) + "}";
  return "[" + json + "]";
}

}  // namespace sidekey
