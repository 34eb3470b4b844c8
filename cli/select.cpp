#include "cli/select.h"

#include "cli/command.h"

namespace sidekey {
namespace {

bool accept_count(Scanner& in) {
  Scanner ahead = in;
  if (!ahead.accept_keyword("count") || !ahead.accept("(")) return false;
  in = ahead;
  in.expect("*");
  in.expect(")");
  return true;
}

void read_columns(Scanner& in, QueryRequest& request) {
  for (bool more = true; more; more = in.accept(",")) {
    const bool quoted = in.next_is("\"");
    request.columns.push_back(read_column_name(in));
    if (quoted) request.quoted_columns.push_back(request.columns.back());
  }
}

// The worker parses the condition, since it has the table. Here it is only a matter of its end.
std::string read_condition(Scanner& in, std::string_view text) {
  const size_t start = in.position();
  while (!in.at_end()) {
    Scanner ahead = in;
    if (ahead.accept_keyword("LIMIT") && (ahead.accept("?") || Number::parse(ahead.word("-"))))
      break;
    if (!in.accept_quoted('\'') && !in.accept_quoted('"') && in.word().empty())
      in.accept(text.substr(in.position(), 1));
  }
  if (in.position() == start) in.fail_here("expected a condition");
  return std::string(text.substr(start, in.position() - start));
}

// A `?` here is the statement's last, so it takes the last parameter.
uint64_t read_limit(Scanner& in, std::vector<Literal>& parameters) {
  const size_t place = in.position();
  std::string digits;
  if (!parameters.empty() && in.accept("?")) {
    digits = std::move(parameters.back().text);
    parameters.pop_back();
  } else {
    digits = in.word("-?");
  }
  uint64_t limit = 0;
  in.blame(place, [&] { limit = parse_count("LIMIT", digits); });
  return limit;
}

}  // namespace

SqlName read_table_name(Scanner& in) {
  const bool quoted = in.next_is("\"");
  return {.text = in.name("a table", ":.-"), .quoted = quoted};
}

std::string read_column_name(Scanner& in) {
  std::string name = in.name("a column");
  return in.accept(":") ? name + ":" + in.name("a column") : name;
}

std::optional<Select> parse_select(std::string_view text, std::vector<Literal> parameters) {
  Scanner in("the statement", text);
  Select select{.request = {.explain = in.accept_keyword("EXPLAIN")}};
  QueryRequest& request = select.request;
  if (request.explain)
    in.expect_keyword("SELECT");
  else if (!in.accept_keyword("SELECT"))
    return std::nullopt;

  if (accept_count(in))
    request.shape = ResultShape::count;
  else if (!in.accept("*"))
    read_columns(in, request);
  in.expect_keyword("FROM");
  select.table = read_table_name(in);
  if (in.accept_keyword("WHERE")) request.where = read_condition(in, text);
  if (in.accept_keyword("LIMIT")) select.limit = read_limit(in, parameters);
  in.expect_end(select.limit ? "';'" : "WHERE, LIMIT");
  request.parameters = std::move(parameters);
  return select;
}

}  // namespace sidekey
