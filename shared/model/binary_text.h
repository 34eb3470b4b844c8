// The text of BINARY and UUID cells.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sidekey {

constexpr size_t uuid_bytes = 16;

// As DuckDB prints a BLOB: backslashes, quotes and all but printable ASCII are \xHH.
std::string format_binary(std::string_view bytes);
// \xHH is a byte, and anything else stands for itself. The result lies in `text` or `scratch`.
std::string_view parse_binary(std::string_view text, std::string& scratch);
// As printable(), and with a backslash escaped where it would pass for an escape. So parse_binary
// gives back the very bytes.
std::string printable_exactly(std::string_view bytes);

// Two digits for each byte, in either letter case. The result lies in `scratch`.
std::optional<std::string_view> parse_hex(std::string_view digits, std::string& scratch);

std::string format_uuid(std::string_view bytes);
// With the usual four dashes or none, and perhaps in braces. The result lies in `scratch`.
std::optional<std::string_view> parse_uuid(std::string_view text, std::string& scratch);

}  // namespace sidekey
