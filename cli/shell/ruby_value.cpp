#include "cli/shell/ruby_value.h"

#include <fmt/format.h>

#include <boost/locale/utf.hpp>
#include <charconv>

#include "shared/model/hbase_bytes.h"

namespace sidekey {
namespace {

using Kind = RubyValue::Kind;

constexpr size_t depth_max = 16;

// Takes up to `count_max` digits from the front of `rest`.
std::optional<uint32_t> take_code(std::string_view& rest, size_t count_max, int base) {
  const std::string_view digits = rest.substr(0, count_max);
  uint32_t code = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, base);
  rest.remove_prefix(end - digits.begin());
  return error == std::errc() ? std::optional(code) : std::nullopt;
}

// Takes what follows a backslash in double quotes, and gives it with bytes as \xHH. What Ruby and
// a regular expression would read differently, such as \d and \s, stays as it is.
std::string take_escape(std::string_view& rest) {
  constexpr std::string_view letters = "ntre";
  constexpr std::string_view controls = "\n\t\r\x1B";
  if (const auto octal = take_code(rest, 3, 8)) return fmt::format("\\x{:02X}", *octal & 0xFF);
  const char letter = rest[0];
  rest.remove_prefix(1);
  if (letters.contains(letter)) return {controls[letters.find(letter)]};
  if (const auto byte = letter == 'x' ? take_code(rest, 2, 16) : std::nullopt)
    return fmt::format("\\x{:02X}", *byte);
  if (const auto point = letter == 'u' ? take_code(rest, 4, 16) : std::nullopt) {
    std::string character;
    boost::locale::utf::utf_traits<char>::encode(*point, std::back_inserter(character));
    return character;
  }
  return {'\\', letter};
}

// Single quotes know only \\ and \'.
std::string settle_escapes(std::string_view raw, char mark) {
  std::string text;
  while (!raw.empty()) {
    const char c = raw[0];
    raw.remove_prefix(1);
    if (c != '\\') {
      text += c;
    } else if (raw[0] == mark) {
      text += mark;
      raw.remove_prefix(1);
    } else if (mark == '"') {
      text += take_escape(raw);
    } else {
      text += "\\\\";
      if (raw[0] == '\\') raw.remove_prefix(1);
    }
  }
  return text;
}

RubyValue read_value(Scanner& in, size_t depth);

void read_items(Scanner& in, RubyValue& group, std::string_view close, size_t depth) {
  if (depth == depth_max) in.fail_here("brackets are nested too deep");
  while (!in.accept(close)) {
    group.items.push_back(read_value(in, depth + 1));
    if (group.kind == Kind::hash) {
      in.expect("=>");
      group.items.push_back(read_value(in, depth + 1));
    }
    if (!in.accept(",")) {
      in.expect(close);
      return;
    }
  }
}

RubyValue read_value(Scanner& in, size_t depth) {
  RubyValue value{.place = in.position()};
  for (const char mark : {'\'', '"'}) {
    const auto raw = in.accept_backslash_quoted(mark);
    if (!raw) continue;
    value.unexpanded = settle_escapes(*raw, mark);
    Expanded expanded = expand_escapes(value.unexpanded);
    value.text = std::move(expanded.bytes);
    value.had_hex = expanded.had_hex;
    return value;
  }
  if (in.accept("[")) {
    value.kind = Kind::list;
    read_items(in, value, "]", depth);
  } else if (in.accept("{")) {
    value.kind = Kind::hash;
    read_items(in, value, "}", depth);
  } else {
    value.kind = Kind::word;
    value.text = in.word("+-.");
    if (value.text.empty())
      in.fail_here("expected a quoted text, a number, [a list] or {OPTION => value}");
    if (value.text.starts_with("Bytes."))
      in.fail_at(value.place, R"(Ruby is not run here; write the bytes, as in "\x00\x00\x00\x05")");
  }
  return value;
}

}  // namespace

std::vector<RubyValue> read_ruby_arguments(Scanner& in) {
  const bool bracketed = in.accept("(");
  std::vector<RubyValue> arguments;
  bool in_bare_hash = false;
  for (bool more = !in.at_end() && !in.next_is(")"); more; more = in.accept(",")) {
    RubyValue value = read_value(in, 0);
    const bool pair = in.accept("=>");
    if (pair && !in_bare_hash) arguments.push_back({.kind = Kind::hash, .place = value.place});
    (pair ? arguments.back().items : arguments).push_back(std::move(value));
    if (pair) arguments.back().items.push_back(read_value(in, 0));
    in_bare_hash = pair;
  }
  if (bracketed) in.expect(")");
  in.expect_end("','");
  return arguments;
}

}  // namespace sidekey
