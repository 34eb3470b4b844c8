#include "jobs/load/cell_reader.h"

#include "shared/model/hbase_bytes.h"

namespace sidekey {
namespace {

bool has_leading_zero(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && is_digit(text[1]);
}

}  // namespace

BadRow CellReader::misfit(std::string_view text) const {
  return bad_cell(name, text, "which is no " + type_name(type));
}

Cell CellReader::convert(std::string_view text, FieldKind kind) {
  std::string_view plain = text;
  std::optional<Cell> cell;
  if (binary)
    cell = parse_escaped_cell(type, text, scratch);
  else if (spelling != Spelling::comma || kind == FieldKind::json_number || !text.contains('.'))
    cell = parse_cell(type, text, scratch);
  if (!cell && !binary) {
    plain = respell(trimmed(text), spelling, respelled).value_or("");
    cell = parse_cell(type, plain, scratch);
  }
  if (!cell) throw misfit(text);
  if (must_be_lossless &&
      (has_leading_zero(plain) || (is_floating(type) && rounds_whole_number(type, plain, *cell))))
    throw bad_cell(name, text,
                   fmt::format("which the table's {} would store as {}; retype the column to "
                               "STRING, or accept that by naming it in --types",
                               type_name(type), format_cell(type, *cell)));
  return *cell;
}

}  // namespace sidekey
