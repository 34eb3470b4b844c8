#include "cli/shell/statement_reader.h"

#include <algorithm>

#include "cli/shell/hbase_commands.h"
#include "shared/base/byte_order_mark.h"
#include "shared/base/error.h"
#include "shared/base/scanner.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

constexpr std::string_view blanks = " \t\r\n";

bool starts_sql(std::string_view text) {
  Scanner in({}, text);
  // HBase's commands of these names are followed by a quoted name.
  if (in.accept_keyword("create") || in.accept_keyword("drop") || in.accept_keyword("delete"))
    return !in.word().empty();
  return std::ranges::any_of(std::array{"select", "explain", "insert", "update", "show"},
                             [&](const char* word) { return in.accept_keyword(word); });
}

bool starts_statement(std::string_view text) {
  Scanner in({}, text);
  return starts_sql(text) ||
         (is_hbase_command(in.word()) && (in.at_end() || in.next_is("'") || in.next_is("\"")));
}

}  // namespace

bool StatementReader::read_line(bool continued) {
  if (line_is_open_) return true;
  auto line = lines_(continued);
  if (!line) return false;
  line_ = std::move(*line);
  offset_ = ++line_number_ == 1 && line_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  if (line_.ends_with('\r')) line_.pop_back();
  return line_is_open_ = true;
}

bool StatementReader::take_from_line(Statement& statement) {
  const size_t start = offset_;
  size_t end = line_.size();
  for (; offset_ < end; ++offset_) {
    const char c = line_[offset_];
    if (quote_ != 0) {
      if (c == '\\' && !statement.sql) ++offset_;
      if (c == quote_) quote_ = 0;
    } else if (c == '\'' || c == '"') {
      quote_ = c;
    } else if (c == ';') {
      statement.text.append(line_, start, offset_++ - start);
      return true;
    } else if (c == '#' || (c == '-' && line_[offset_ + 1] == '-')) {
      end = offset_;
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth_;
    } else if (c == ')' || c == ']' || c == '}') {
      --depth_;
    }
  }
  statement.text.append(line_, start, end - start);
  line_is_open_ = false;
  return false;
}

std::optional<Statement> StatementReader::next() {
  Statement statement;
  quote_ = 0;
  depth_ = 0;
  for (bool started = false; read_line(started);) {
    const std::string_view ahead = std::string_view(line_).substr(offset_);
    if (!started) {
      statement = {.line = line_number_, .sql = starts_sql(ahead)};
    } else {
      const bool explains = equal_ignoring_case(Scanner({}, statement.text).word(), "explain") &&
                            statement.text.size() < sizeof "explain   ";
      if (statement.sql && !interactive_ && quote_ == 0 && depth_ <= 0 && !explains &&
          starts_statement(ahead))
        return statement;
      statement.text += '\n';
    }
    const bool ended = take_from_line(statement);
    const size_t last = statement.text.find_last_not_of(blanks);
    started = last != std::string::npos;
    if (statement.text.size() > 2 * write_bytes_max)
      refuse("the statement is longer than {}", format_bytes(2 * write_bytes_max));
    if (started &&
        (ended || (!statement.sql && quote_ == 0 && depth_ <= 0 && statement.text[last] != ',')))
      return statement;
  }
  // Ctrl-D is no way to confirm half a statement.
  if (interactive_ || statement.text.find_first_not_of(blanks) == std::string::npos)
    return std::nullopt;
  return statement;
}

}  // namespace sidekey
