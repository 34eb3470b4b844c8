#include "shared/model/key_codec.h"

#include "shared/base/text.h"
#include "shared/model/schema.h"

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

std::vector<std::string> split_row_key(std::string_view text, size_t count) {
  if (count == 1) return {std::string(text)};
  std::vector<std::string> values(1);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ',')
      values.emplace_back();
    else
      values.back() += text[text[i] == '\\' && i + 1 < text.size() ? ++i : i];
  }
  return values;
}

std::string parse_row_key(const std::vector<ColumnDef>& key_columns, std::string_view text,
                          KeyExtent extent) {
  static const std::vector<ColumnDef> numbered{
      {.name = "number", .type = {.kind = TypeKind::int64}}};
  const std::vector<ColumnDef>& columns = key_columns.empty() ? numbered : key_columns;
  std::vector<std::string> values = split_row_key(text, columns.size());
  // `UA` also starts the keys of `UAL`, and `UA,` does not.
  const bool ends_in_value = extent == KeyExtent::start && !values.back().empty();
  if (extent == KeyExtent::start && !ends_in_value) values.pop_back();
  bool fits = extent == KeyExtent::whole ? values.size() == columns.size()
                                         : values.size() <= columns.size();
  std::string key;
  std::string scratch;
  for (size_t i = 0; fits && i < values.size(); ++i) {
    const auto cell = parse_cell(columns[i].type, values[i], scratch);
    fits = cell.has_value();
    if (cell) append_row_key_cell(key, columns[i].type, *cell, i + 1 == columns.size());
  }
  if (fits && ends_in_value && values.size() < columns.size() &&
      is_text(columns[values.size() - 1].type))
    key.pop_back();
  if (fits) return key;
  std::string shape;
  for (const auto& [name, type] : columns)
    shape += fmt::format("{}{} ({})", shape.empty() ? "" : ",", printable(qualifier_of(name)),
                         type_name(type));
  refuse("{} is not a row key of this table, whose keys are {}", quote(text), shape);
}

}  // namespace sidekey
