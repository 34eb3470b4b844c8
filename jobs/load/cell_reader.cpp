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

void CellReader::convert(std::string_view text, FieldKind kind, Cell& out) {
  if (binary || spelling != Spelling::comma || kind == FieldKind::json_number ||
      !text.contains('.')) {
    if (const auto cell =
            binary ? parse_escaped_cell(type, text, scratch) : parse_cell(type, text, scratch)) {
      take(text, text, *cell, out);
      return;
    }
  }
  const auto plain = binary ? std::nullopt : respell(trimmed(text), spelling, respelled);
  const auto cell = plain ? parse_cell(type, *plain, scratch) : std::nullopt;
  if (!plain || !cell) throw misfit(text);
  take(text, *plain, *cell, out);
}

inline void CellReader::take(std::string_view text, std::string_view plain, const Cell& cell,
                             Cell& out) const {
  if (must_be_lossless &&
      (has_leading_zero(plain) || (is_floating(type) && rounds_whole_number(type, plain, cell))))
      [[unlikely]]
    throw loss(text, cell);
  if (form_of(type) == Form::word)
    out.word = cell.word;
  else
    out.bytes = cell.bytes;
}

BadRow CellReader::loss(std::string_view text, const Cell& cell) const {
  return bad_cell(name, text,
                  fmt::format("which the table's {} would store as {}; retype the column to "
                              "STRING, or accept that by naming it in --types",
                              type_name(type), format_cell(type, cell)));
}

}  // namespace sidekey
