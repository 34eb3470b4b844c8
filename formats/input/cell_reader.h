#pragma once

#include <functional>

#include "formats/input/bad_rows.h"
#include "shared/model/batch.h"

namespace sidekey {

// Turns the text of one of a file's columns into cells of the table's type.
struct CellReader {
  std::string name;
  Type type;
  Spelling spelling = Spelling::plain;
  bool binary = false;
  bool must_be_lossless = false;
  std::string scratch;
  std::string respelled;

  // Throws BadRow. The cell lasts as long as `text`, and until the next call. It is filled in place
  // and member by member, since the processor stalls on copying a whole Cell that was just made.
  void read(uint32_t column, std::string_view text, FieldKind kind, std::vector<RowCell>& cells) {
    RowCell& added = cells.emplace_back();
    added.column = column;
    added.cell.present = true;
    if (type.kind == TypeKind::string)
      added.cell.bytes = text;
    else
      convert(text, kind, added.cell);
  }
  [[nodiscard]] BadRow misfit(std::string_view text) const;
  // Throws BadRow if `cell` must keep, and does not, all of `plain`: `text` in the plain spelling.
  void require_lossless(std::string_view text, std::string_view plain, const Cell& cell) const;

 private:
  void convert(std::string_view text, FieldKind kind, Cell& out);
  void take(std::string_view text, std::string_view plain, const Cell& cell, Cell& out) const;
  [[nodiscard]] BadRow loss(std::string_view text, const Cell& cell) const;
};

struct FileRow {
  std::vector<RowCell> cells;  // Those that it has, by their position among the file's columns.
  uint64_t number = 0;         // In the file, from 0.
  uint64_t line = 0;
};

// Says whether to go on. It may change the row, and may throw BadRow.
using FileRowVisitor = std::function<bool(FileRow&)>;

}  // namespace sidekey
