#include "cli/shell/ruby_value.h"

#include "shared/model/hbase_bytes.h"

namespace sidekey {
namespace {

using Kind = RubyValue::Kind;

constexpr size_t depth_max = 16;

// Single quotes know only \\ and \'.
std::string settle_escapes(std::string_view raw, char mark) {
  constexpr std::string_view letters = "ntr0";
  constexpr std::string_view controls{"\n\t\r\0", 4};
  std::string text;
  for (size_t i = 0; i < raw.size(); ++i) {
    if (raw[i] != '\\') {
      text += raw[i];
      continue;
    }
    const char next = raw[++i];
    if (next == mark)
      text += next;
    else if (mark == '"' && letters.contains(next))
      text += controls[letters.find(next)];
    else
      text += std::string(mark == '"' || next == '\\' ? "\\" : "\\\\") + next;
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
