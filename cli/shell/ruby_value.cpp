#include "cli/shell/ruby_value.h"

#include <fmt/format.h>

#include <boost/locale/utf.hpp>
#include <cctype>
#include <charconv>

#include "shared/base/error.h"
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

void append_character(uint32_t point, std::string& text) {
  if (!boost::locale::utf::is_valid_codepoint(point)) refuse("\\u names no character here");
  if (point == '\\') text += '\\';
  boost::locale::utf::utf_traits<char>::encode(point, std::back_inserter(text));
}

// What follows \u: four digits, or several numbers in braces.
std::optional<std::string> take_characters(std::string_view& rest) {
  std::string text;
  const bool in_braces = rest.starts_with('{');
  if (in_braces) rest.remove_prefix(1);
  while (const auto point = take_code(rest, in_braces ? 6 : 4, 16)) {
    append_character(*point, text);
    if (!in_braces) return text;
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
  }
  if (!in_braces) return std::nullopt;
  if (!rest.starts_with('}')) refuse("\\u{{ takes hexadecimal numbers, and then }}");
  rest.remove_prefix(1);
  return text;
}

// Takes what follows a backslash in double quotes, and gives it with bytes as \xHH. Ruby drops a
// backslash before a letter that it does not know, which nobody means, so that one stays. With
// `for_regex`, so does any that means something to a regular expression.
std::string take_escape(std::string_view& rest, bool for_regex) {
  constexpr std::string_view letters = "ntreabfvs";
  constexpr std::string_view controls = "\n\t\r\x1B\a\b\f\v ";
  constexpr std::string_view of_regex = R"(bs.^$*+?()[]{}|-)";
  if (const auto octal = take_code(rest, 3, 8)) return fmt::format("\\x{:02X}", *octal & 0xFF);
  const char letter = rest[0];
  rest.remove_prefix(1);
  if (letter == '\\' || (for_regex && of_regex.contains(letter))) return {'\\', letter};
  if (letter == '\n') return {};
  if (letters.contains(letter)) return {controls[letters.find(letter)]};
  if (const auto byte = letter == 'x' ? take_code(rest, 2, 16) : std::nullopt)
    return fmt::format("\\x{:02X}", *byte);
  if (auto characters = letter == 'u' ? take_characters(rest) : std::nullopt)
    return std::move(*characters);
  if (letter == 'c' || ((letter == 'C' || letter == 'M') && rest.starts_with('-')))
    refuse(R"(Ruby's \c, \C- and \M- are not supported; write the byte as \xHH)");
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 ? std::string{'\\', letter}
                                                               : std::string{letter};
}

// As in #{n}, #@n and #$n. `rest` is what follows the #.
bool starts_interpolation(std::string_view rest) {
  if (rest.starts_with('{')) return true;
  if (rest.starts_with("@@")) rest.remove_prefix(1);
  return rest.size() > 1 && (rest[0] == '@' || rest[0] == '$') &&
         (std::isalpha(static_cast<unsigned char>(rest[1])) != 0 || rest[1] == '_');
}

// Single quotes know only \\ and \'.
std::string settle_escapes(std::string_view raw, char mark, bool for_regex) {
  std::string text;
  while (!raw.empty()) {
    const char c = raw[0];
    raw.remove_prefix(1);
    if (c == '#' && mark == '"' && starts_interpolation(raw))
      refuse(
          R"(Ruby is not run here, so nothing is put in place of #{{...}}; write the value, or \#)");
    if (c != '\\') {
      text += c;
    } else if (raw[0] == mark) {
      text += mark;
      raw.remove_prefix(1);
    } else if (mark == '"') {
      text += take_escape(raw, for_regex);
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
    Expanded expanded;
    in.blame(value.place, [&] {
      value.unexpanded = settle_escapes(*raw, mark, /*for_regex=*/raw->contains("regexstring:"));
      expanded = expand_escapes(settle_escapes(*raw, mark, /*for_regex=*/false));
    });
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
