#include "shared/model/binary_text.h"

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "shared/base/text.h"

namespace sidekey {
namespace {

constexpr size_t escape_size = 4;
constexpr std::array<size_t, 4> uuid_dashes{8, 13, 18, 23};

std::optional<char> hex_byte(std::string_view digits) {
  uint8_t byte = 0;
  if (digits.size() != 2 ||
      std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end())
    return std::nullopt;
  return static_cast<char>(byte);
}

std::optional<char> escape_at(std::string_view text, size_t place) {
  return text.substr(place).starts_with("\\x") ? hex_byte(text.substr(place + 2, 2)) : std::nullopt;
}

}  // namespace

std::string format_binary(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '\\' && byte != '\'' && byte != '"')
      text += byte;
    else
      fmt::format_to(std::back_inserter(text), "\\x{:02X}", static_cast<uint8_t>(byte));
  }
  return text;
}

std::string_view parse_binary(std::string_view text, std::string& scratch) {
  if (!text.contains('\\')) return text;
  scratch.clear();
  for (size_t i = 0; i < text.size();) {
    const auto byte = escape_at(text, i);
    scratch += byte.value_or(text[i]);
    i += byte ? escape_size : 1;
  }
  return scratch;
}

std::string printable_exactly(std::string_view bytes) {
  std::string text;
  size_t done = 0;
  for (size_t i = bytes.find('\\'); i != std::string_view::npos; i = bytes.find('\\', i + 1)) {
    if (!escape_at(bytes, i)) continue;
    text += printable(bytes.substr(done, i - done)) + "\\x5C";
    done = i + 1;
  }
  return text + printable(bytes.substr(done));
}

std::optional<std::string_view> parse_hex(std::string_view digits, std::string& scratch) {
  scratch.clear();
  for (size_t i = 0; i < digits.size(); i += 2) {
    const auto byte = hex_byte(digits.substr(i, 2));
    if (!byte) return std::nullopt;
    scratch += *byte;
  }
  return scratch;
}

std::string format_uuid(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes)
    fmt::format_to(std::back_inserter(text), "{:02x}", static_cast<uint8_t>(byte));
  for (const size_t place : uuid_dashes)
    if (place < text.size()) text.insert(place, "-");
  return text;
}

std::optional<std::string_view> parse_uuid(std::string_view text, std::string& scratch) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  if (text.size() == 2 * uuid_bytes) return parse_hex(text, scratch);
  if (text.size() != (2 * uuid_bytes) + uuid_dashes.size()) return std::nullopt;
  std::string digits;
  for (const size_t place : uuid_dashes)
    if (text[place] != '-') return std::nullopt;
  for (const char c : text)
    if (c != '-') digits += c;
  return digits.size() == 2 * uuid_bytes ? parse_hex(digits, scratch) : std::nullopt;
}

}  // namespace sidekey
