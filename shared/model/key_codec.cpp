#include "shared/model/key_codec.h"

namespace sidekey {

void append_row_key_cell(std::string& out, Type type, Cell cell, bool last) {
  if (last && is_text(type))
    out += cell.bytes;
  else
    append_key_cell(out, type, cell);
}

std::string format_row_key(const std::vector<ColumnDef>& key_columns, std::string_view row_key) {
  ByteReader in(row_key);
  if (key_columns.empty()) return std::to_string(read_ordered_word(in));
  std::string text;
  std::string scratch;
  for (const ColumnDef& column : key_columns) {
    const bool last = &column == &key_columns.back();
    const Cell cell = last && is_text(column.type) ? Cell::of(in.rest())
                                                   : read_key_cell(in, column.type, scratch);
    for (const char c : format_cell(column.type, cell)) {
      if (key_columns.size() > 1 && (c == ',' || c == '\\')) text += '\\';
      text += c;
    }
    if (!last) text += ',';
  }
  return text;
}

}  // namespace sidekey
