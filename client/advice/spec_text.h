// Writes what the grammar of indexes/global/spec.h reads.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sidekey {

bool is_word_character(char c);

// Any name, as specs and lists of columns take it.
std::string spelled(std::string_view name);

// As in `by_a=>cf:[a],[b];other:[c]`. Columns have their full names.
std::string spec_of(const std::string& index, const std::vector<std::string>& columns);

}  // namespace sidekey
