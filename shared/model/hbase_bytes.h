// HBase's ways of writing values.
#pragma once

#include "shared/model/value.h"

namespace sidekey {

struct Expanded {
  std::string bytes;
  bool had_hex = false;
};

// Turns \xHH into its byte, and \\ into a backslash. Other backslashes stay.
Expanded expand_escapes(std::string_view text);

// As Bytes.toStringBinary prints them: all but printable ASCII as \xHH.
std::string to_string_binary(std::string_view bytes);

// Reads the big-endian form that Bytes.toBytes gives a value of `type`; dates, times and
// intervals are milliseconds. The cell may point into `bytes` or `scratch`.
std::optional<Cell> parse_binary_cell(Type type, std::string_view bytes, std::string& scratch);
// The same, from a text file, where those bytes are written with \xHH.
std::optional<Cell> parse_escaped_cell(Type type, std::string_view text, std::string& scratch);
// For a stored cell, which may be in either form.
std::optional<Cell> parse_binary_or_escaped_cell(Type type, std::string_view bytes,
                                                 std::string& scratch);

inline std::optional<Cell> parse_cell(Type type, std::string_view text, bool binary,
                                      std::string& scratch) {
  return binary ? parse_binary_cell(type, text, scratch) : parse_cell(type, text, scratch);
}

}  // namespace sidekey
