#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "shared/model/schema.h"

namespace sidekey {

// The names that `load` and `attach` know columns by. Names that differ only in letter case, or in
// spaces around them, are one column, unless the table or some one file has two of them.
class ColumnNames {
 public:
  void add(std::string_view name);
  // Adds it unless a name like it is known.
  void suggest(std::string_view name);
  // From here on, names like this one are told apart.
  void tell_apart(std::string_view name);
  // The name that a file's column goes by, which is then known. With `trims`, a new one loses its
  // spaces. REQUIRES: every file's twins have been told apart.
  std::string adopt(const std::string& name, bool trims);

 private:
  std::unordered_set<std::string> known_;
  std::unordered_map<std::string, std::string> by_folded_;
  std::unordered_set<std::string> told_apart_;  // Folded.
};

// The position of the one with this very name, else of the first with a name like it, else the end.
template <class Range, class Projection = std::identity>
size_t position_like(const std::string& name, const Range& all, Projection name_of = {}) {
  auto found = std::ranges::find(all, name, name_of);
  if (found == all.end())
    found = std::ranges::find(all, folded(name),
                              [&](const auto& each) { return folded(std::invoke(name_of, each)); });
  return found - all.begin();
}

// Those of one file's names that are like an earlier one.
std::vector<std::string_view> twins_among(const std::vector<std::string_view>& names);

}  // namespace sidekey
