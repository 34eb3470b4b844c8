#include "formats/text/json_line.h"

#include <boost/json/basic_parser_impl.hpp>
#include <charconv>

#include "formats/input/bad_rows.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

namespace json = boost::json;
using Status = boost::system::error_code;
using Text = json::string_view;

constexpr size_t depth_max = 200;

// Lays the names and values of the outermost object one after another in `bytes`.
struct MemberWriter {
  static constexpr size_t max_object_size = row_bytes_max;
  static constexpr size_t max_array_size = row_bytes_max;
  static constexpr size_t max_key_size = 2 * row_bytes_max;
  static constexpr size_t max_string_size = 2 * row_bytes_max;

  struct Member {
    size_t name_end = 0;
    size_t end = 0;
    std::optional<FieldKind> kind;
  };

  static bool on_document_begin(Status& /*s*/) { return true; }
  static bool on_document_end(Status& /*s*/) { return true; }
  static bool on_comment(Text /*text*/, Status& /*s*/) { return true; }
  static bool on_comment_part(Text /*text*/, Status& /*s*/) { return true; }

  bool on_object_begin(Status& /*s*/) { return open('{'); }
  bool on_array_begin(Status& /*s*/) { return open('['); }
  bool on_object_end(size_t /*size*/, Status& /*s*/) { return close('}'); }
  bool on_array_end(size_t /*size*/, Status& /*s*/) { return close(']'); }

  bool on_key_part(Text text, size_t /*size*/, Status& /*s*/) { return hold(text); }
  bool on_string_part(Text text, size_t /*size*/, Status& /*s*/) { return hold(text); }
  bool on_number_part(Text text, Status& /*s*/) { return hold(text); }

  bool on_key(Text text, size_t /*size*/, Status& /*s*/) {
    write(text, /*is_string=*/true);
    if (depth > 1) return bytes += ':', true;
    if (members.size() == columns_max)
      throw BadRow(fmt::format("it has more than {} members", columns_max));
    members.push_back({.name_end = bytes.size()});
    return true;
  }
  bool on_string(Text text, size_t /*size*/, Status& /*s*/) {
    return value(text, FieldKind::json_string);
  }
  bool on_int64(int64_t /*rounded*/, Text text, Status& /*s*/) { return number(text); }
  bool on_uint64(uint64_t /*rounded*/, Text text, Status& /*s*/) { return number(text); }
  bool on_double(double /*rounded*/, Text text, Status& /*s*/) { return number(text); }
  bool on_bool(bool truth, Status& /*s*/) {
    return value(truth ? "true" : "false", FieldKind::bare);
  }
  bool on_null(Status& /*s*/) { return value("null", std::nullopt); }

  bool hold(Text text) { return held.append(text), true; }
  bool number(Text text) { return value(text, FieldKind::json_number); }

  void separate() {
    if (depth > 1 && !std::string_view("{[:").contains(bytes.back())) bytes += ',';
  }
  void write(std::string_view text, bool is_string) {
    if (!held.empty()) text = held.append(text);
    separate();
    if (is_string && depth > 1)
      bytes += json_string(text);
    else
      bytes += text;
    held.clear();
  }
  bool end_value(std::optional<FieldKind> kind) {
    if (depth != 1) return true;
    members.back().end = bytes.size();
    members.back().kind = kind;
    return true;
  }
  bool value(std::string_view text, std::optional<FieldKind> kind) {
    write(text, kind == FieldKind::json_string);
    return end_value(kind);
  }
  bool open(char bracket) {
    separate();
    if (depth++ > 0) bytes += bracket;
    return true;
  }
  bool close(char bracket) {
    if (--depth > 0) bytes += bracket;
    return end_value(FieldKind::json_string);
  }

  std::string bytes;
  std::vector<Member> members;
  std::string held;
  size_t depth = 0;
};

json::parse_options parse_options(bool any_bytes) {
  json::parse_options options;
  options.max_depth = depth_max;
  options.numbers = json::number_precision::none;
  options.allow_invalid_utf8 = any_bytes;
  options.allow_infinity_and_nan = true;  // As Python writes them.
  return options;
}

void restore_bytes(std::string_view line, std::string& out) {
  constexpr std::string_view mark = R"(\u005Cx)";
  out.clear();
  while (!line.empty()) {
    uint8_t byte = 0;
    const std::string_view digits = line.starts_with(mark) ? line.substr(mark.size(), 2) : "";
    std::from_chars(digits.begin(), digits.end(), byte, 16);
    const size_t size = byte >= 0x80 ? mark.size() + 2 : line.starts_with(R"(\\)") ? 2 : 1;
    byte >= 0x80 ? out += static_cast<char>(byte) : out += line.substr(0, size);
    line.remove_prefix(size);
  }
}

}  // namespace

struct JsonLineParser::Parts {
  explicit Parts(bool bytes) : any_bytes(bytes), parser(parse_options(bytes)) {}

  bool any_bytes;
  json::basic_parser<MemberWriter> parser;
  std::string restored;
  std::vector<JsonMember> members;
};

JsonLineParser::JsonLineParser(bool any_bytes) : parts_(std::make_unique<Parts>(any_bytes)) {}
JsonLineParser::~JsonLineParser() = default;

std::span<const JsonMember> JsonLineParser::parse(std::string_view line) {
  if (!trimmed(line).starts_with('{')) throw BadRow("it is no JSON object: " + quote(line));
  if (parts_->any_bytes) {
    restore_bytes(line, parts_->restored);
    line = parts_->restored;
  }
  parts_->parser.reset();
  MemberWriter& writer = parts_->parser.handler();
  writer.bytes.clear();
  writer.members.clear();
  writer.held.clear();
  writer.depth = 0;
  Status status;
  const size_t used = parts_->parser.write_some(/*more=*/false, line.data(), line.size(), status);
  if (status == json::error::too_deep)
    throw BadRow(fmt::format("its values nest more than {} deep", depth_max));
  if (status == json::error::incomplete)
    throw BadRow("its object does not end on the line, as JSON Lines asks: " + quote(line));
  if (status || used < line.size())
    throw BadRow(
        fmt::format("it is not JSON from byte {} on: {}", used + 1, quote(line.substr(used))));

  parts_->members.clear();
  const std::string_view bytes = writer.bytes;
  size_t start = 0;
  for (const auto& [name_end, end, kind] : writer.members) {
    JsonMember& member = parts_->members.emplace_back(bytes.substr(start, name_end - start));
    if (kind) member.text = bytes.substr(name_end, end - name_end);
    member.kind = kind.value_or(FieldKind::bare);
    start = end;
  }
  return parts_->members;
}

}  // namespace sidekey
