#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "shared/model/value.h"

namespace sidekey {

// One column's cells for a run of rows. Clearing keeps its memory, so a scan reuses it.
struct Column {
  Form form = Form::bytes;
  std::vector<uint8_t> present;
  // Form::word: the values. Form::bytes: where each value ends in `bytes`.
  std::vector<int64_t> words;
  std::string bytes;

  [[nodiscard]] size_t size() const { return present.size(); }

  void reset(Form new_form) {
    form = new_form;
    present.clear();
    words.clear();
    bytes.clear();
  }

  // REQUIRES: Form::bytes.
  [[nodiscard]] std::string_view text(size_t row) const {
    return {bytes.data() + (row == 0 ? 0 : words[row - 1]), bytes.data() + words[row]};
  }

  [[nodiscard]] Cell cell(size_t row) const {
    if (present[row] == 0) return {};
    return form == Form::word ? Cell::of(words[row]) : Cell::of(text(row));
  }

  void push(Cell cell) {
    present.push_back(cell.present ? 1 : 0);
    if (form == Form::bytes) bytes += cell.bytes;
    words.push_back(form == Form::word ? cell.word : static_cast<int64_t>(bytes.size()));
  }

  // Adds missing cells until there are `rows`.
  void pad(size_t rows) {
    present.resize(rows, 0);
    words.resize(rows, static_cast<int64_t>(bytes.size()));
  }
};

// The cells that a Selection picks from a run of rows.
struct Batch {
  Column keys;
  std::vector<Column> columns;
  // For each row, the other cells of the selected families as named cells (cell_codec.h).
  // Empty when no family is selected.
  Column rest;

  [[nodiscard]] size_t size() const { return keys.size(); }
};

}  // namespace sidekey
