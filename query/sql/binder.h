// Looks up a condition's columns in a table, and checks its values against their types.
#pragma once

#include "query/sql/syntax.h"

namespace sidekey {

// An error points at the place.
Predicate bind_condition(const Table& table, const SqlCondition& condition);

// Compares the row key, or with `prefix` its start, with a key as users write it.
Predicate compare_row_key(const Schema& schema, Comparison comparison, std::string_view text,
                          bool prefix);

}  // namespace sidekey
