#include "shared/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/json/serialize.hpp>
#include <boost/locale/utf.hpp>
#include <cctype>

namespace sidekey {
namespace {

bool is_control(std::string_view character) {
  const auto lead = static_cast<uint8_t>(character[0]);
  return lead < 0x20 || lead == 0x7F || (lead == 0xC2 && static_cast<uint8_t>(character[1]) < 0xA0);
}

std::string escape(std::string_view bytes, bool controls_too) {
  std::string out;
  out.reserve(bytes.size());
  while (!bytes.empty()) {
    const size_t length = character_length(bytes);
    if (length == 0 || (controls_too && is_control(bytes))) {
      out += fmt::format("\\x{:02X}", static_cast<uint8_t>(bytes[0]));
      bytes.remove_prefix(1);
    } else {
      out += bytes.substr(0, length);
      bytes.remove_prefix(length);
    }
  }
  return out;
}

}  // namespace

size_t character_length(std::string_view text) {
  namespace utf = boost::locale::utf;
  const auto* position = text.begin();
  const utf::code_point point = utf::utf_traits<char>::decode(position, text.end());
  return point == utf::illegal || point == utf::incomplete ? 0 : position - text.begin();
}

bool is_utf8(std::string_view text) {
  while (const size_t length = character_length(text)) text.remove_prefix(length);
  return text.empty();
}

std::string json_string(std::string_view bytes) {
  return boost::json::serialize(boost::json::string_view(escape(bytes, false)));
}

size_t display_width(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string printable(std::string_view bytes) { return escape(bytes, true); }

std::string quote(std::string_view bytes) {
  constexpr size_t shown_max = 80;
  return fmt::format("'{}'{}", printable(bytes.substr(0, shown_max)),
                     bytes.size() > shown_max ? "..." : "");
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

std::string format_bytes(uint64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return fmt::format("{:.4g} {}", amount, units[unit]);
}

}  // namespace sidekey
