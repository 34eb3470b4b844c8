// SQL's SELECT, for the shell and the HTTP API.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/query.h"
#include "shared/base/scanner.h"

namespace sidekey {

// Without quotes, it may also stand for a name in other letters.
struct SqlName {
  std::string text;
  bool quoted = false;
};

struct Select {
  SqlName table;
  QueryRequest request;
  std::optional<uint64_t> limit;
};

// Nothing unless the statement starts with SELECT or EXPLAIN. Each `?` stands for the next of
// `parameters`.
std::optional<Select> parse_select(std::string_view text, std::vector<Literal> parameters = {});

SqlName read_table_name(Scanner& in);
std::string read_column_name(Scanner& in);

}  // namespace sidekey
