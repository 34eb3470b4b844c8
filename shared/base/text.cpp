#include "shared/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/json/serialize.hpp>
#include <boost/locale/utf.hpp>
#include <cctype>
#include <charconv>

#include "shared/base/error.h"

namespace sidekey {
namespace {

bool is_control(std::string_view character) {
  const auto lead = static_cast<uint8_t>(character[0]);
  return lead < 0x20 || lead == 0x7F || (lead == 0xC2 && static_cast<uint8_t>(character[1]) < 0xA0);
}

// Of the longest start of `bytes` that is UTF-8.
size_t utf8_length(std::string_view bytes) {
  size_t size = 0;
  while (const size_t length = character_length(bytes.substr(size))) size += length;
  return size;
}

}  // namespace

size_t character_length(std::string_view text) {
  namespace utf = boost::locale::utf;
  const auto* position = text.begin();
  const utf::code_point point = utf::utf_traits<char>::decode(position, text.end());
  return point == utf::illegal || point == utf::incomplete ? 0 : position - text.begin();
}

bool is_utf8(std::string_view text) { return utf8_length(text) == text.size(); }

std::string json_text(std::string_view bytes) {
  std::string text;
  for (size_t length = utf8_length(bytes); length < bytes.size(); length = utf8_length(bytes)) {
    text +=
        fmt::format("{}\\x{:02X}", bytes.substr(0, length), static_cast<uint8_t>(bytes[length]));
    bytes.remove_prefix(length + 1);
  }
  return text.append(bytes);
}

std::string json_string(std::string_view bytes) {
  std::string json = "\"";
  while (!bytes.empty()) {
    const size_t length = utf8_length(bytes);
    const std::string quoted =
        boost::json::serialize(boost::json::string_view(bytes.substr(0, length)));
    json.append(quoted, 1, quoted.size() - 2);
    if (length == bytes.size()) break;
    // To any reader this is the text \xHH, but a text's own backslash is never spelt this way.
    json += fmt::format("\\u005Cx{:02X}", static_cast<uint8_t>(bytes[length]));
    bytes.remove_prefix(length + 1);
  }
  return json + '"';
}

size_t display_width(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string printable(std::string_view bytes) {
  std::string out;
  out.reserve(bytes.size());
  while (!bytes.empty()) {
    const size_t length = character_length(bytes);
    if (length == 0 || is_control(bytes)) {
      out += fmt::format("\\x{:02X}", static_cast<uint8_t>(bytes[0]));
      bytes.remove_prefix(1);
    } else {
      out += bytes.substr(0, length);
      bytes.remove_prefix(length);
    }
  }
  return out;
}

std::string quote(std::string_view bytes) {
  constexpr size_t shown_max = 80;
  std::string shown = printable(bytes.substr(0, shown_max));
  // The mark that opens a SETTING must not come from a user.
  constexpr std::string_view mark = "\uFDD0";
  for (size_t at = shown.find(mark); at != std::string::npos; at = shown.find(mark))
    shown.replace(at, mark.size(), R"(\xEF\xB7\x90)");
  return fmt::format("'{}'{}", shown, bytes.size() > shown_max ? "..." : "");
}

void append_double_quoted(std::string& out, std::string_view text) {
  out += '"';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

std::string in_capitals(std::string_view text) {
  std::string capitals(text);
  for (char& letter : capitals)
    letter = static_cast<char>(std::toupper(static_cast<uint8_t>(letter)));
  return capitals;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

uint64_t parse_count(std::string_view what, std::string_view text) {
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end())
    fail(ErrorKind::usage, "{} must be a whole number, and {} is not", what, quote(text));
  return count;
}

std::string format_bytes(uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return fmt::format("{:.4g} {}", amount, units[unit]);
}

}  // namespace sidekey
