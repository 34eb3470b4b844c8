#include "cli/shell/cell_formatter.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/hbase_bytes.h"

namespace sidekey {
namespace {

constexpr auto names =
    std::to_array<std::string_view>({"toStringBinary", "toString", "toInt", "toLong"});

// Such as toDouble, or c(MyClass).format. Any other text after a second colon is part of the
// qualifier, since `info:a:b` is a likelier column than a mistyped formatter.
bool is_meant_as_formatter(std::string_view name) {
  return name.starts_with("c(") || (name.size() > 2 && name.starts_with("to") &&
                                    std::isupper(static_cast<unsigned char>(name[2])) != 0);
}

}  // namespace

Formatter formatter_named(std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  if (found == names.end())
    refuse(
        "the formatter {} is not supported; there are toStringBinary, toString, toInt and toLong",
        quote(name));
  return static_cast<Formatter>(found - names.begin());
}

std::optional<Formatter> take_formatter(std::string& column) {
  const size_t colon = column.rfind(':');
  if (colon == column.find(':') || !is_meant_as_formatter(column.substr(colon + 1)))
    return std::nullopt;
  const Formatter formatter = formatter_named(column.substr(colon + 1));
  column.erase(colon);
  return formatter;
}

std::string format_for_shell(Formatter formatter, Type type, Cell cell) {
  const std::string bytes =
      is_text_or_binary(type) ? std::string(cell.bytes) : format_cell(type, cell);
  if (formatter == Formatter::to_string) return printable(bytes);
  // A typed cell's text is already its value.
  if (formatter == Formatter::to_string_binary || !is_text_or_binary(type))
    return to_string_binary(bytes);
  // As Bytes.toInt and Bytes.toLong do, it reads the start of a longer cell.
  const size_t size = formatter == Formatter::to_int ? sizeof(int32_t) : sizeof(int64_t);
  if (bytes.size() < size)
    refuse("{} needs {} bytes, and a cell holds {}", names.at(static_cast<size_t>(formatter)), size,
           quote(bytes));
  return fmt::format("{}", signed_value(bytes.substr(0, size)));
}

}  // namespace sidekey
