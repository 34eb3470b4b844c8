#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace sidekey {

// The length of the UTF-8 character that starts `text`, or 0 if none does.
size_t character_length(std::string_view text);
bool is_utf8(std::string_view text);

// Writes control characters, and bytes that are not UTF-8, as \xHH: safe for a terminal.
std::string printable(std::string_view bytes);
// A user's text inside a message: printable, quoted and cut short.
std::string quote(std::string_view bytes);

// In double quotes, with those inside doubled, as CSV and Scanner::name read it.
void append_double_quoted(std::string& out, std::string_view text);

// Bytes that are not UTF-8 become the text \xHH, so that a JSON string can hold the result.
std::string json_text(std::string_view bytes);

// In double quotes, with bytes that are not UTF-8 as the text \xHH.
std::string json_string(std::string_view bytes);
// Characters, for lining text up in a terminal.
size_t display_width(std::string_view text);

// Only the letters of ASCII change.
std::string in_capitals(std::string_view text);

bool equal_ignoring_case(std::string_view a, std::string_view b);
// Anything but a whole number is wrong usage. `what` names it in the error.
uint64_t parse_count(std::string_view what, std::string_view text);

std::string format_bytes(uint64_t bytes);

}  // namespace sidekey
