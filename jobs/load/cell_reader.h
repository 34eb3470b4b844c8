#pragma once

#include <functional>

#include "jobs/load/bad_rows.h"
#include "shared/table/layer_writer.h"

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

  // Throws BadRow. The cell lasts as long as `text`, and until the next call.
  Cell read(std::string_view text, FieldKind kind) {
    return type.kind == TypeKind::string ? Cell::of(text) : convert(text, kind);
  }
  [[nodiscard]] BadRow misfit(std::string_view text) const;

 private:
  Cell convert(std::string_view text, FieldKind kind);
};

struct FileRow {
  std::vector<RowCell> cells;  // Those that it has, by their position among the file's columns.
  uint64_t number = 0;         // In the file, from 0.
  uint64_t line = 0;
};

// Says whether to go on. It may change the row, and may throw BadRow.
using FileRowVisitor = std::function<bool(FileRow&)>;

}  // namespace sidekey
