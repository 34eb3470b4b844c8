#include "client/listing.h"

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

Listing Listing::worded(SettingWording wording) const {
  Listing copy = *this;
  for (auto& row : copy.rows)
    for (auto& [cell, text] : row) text = word_settings(text, wording);
  return copy;
}

}  // namespace sidekey
