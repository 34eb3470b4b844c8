#include "tables/files/glob.h"

#include <fnmatch.h>

#include <algorithm>
#include <ranges>

namespace sidekey {

Glob::Glob(std::string_view pattern) {
  for (const auto step : std::views::split(pattern, '/'))
    steps_.emplace_back(std::string_view(step));
}

bool Glob::may_match_in(std::string_view folder) const {
  return std::ranges::contains(progress(folder), true);
}

void Glob::pass_empty_runs(std::vector<bool>& reached) const {
  for (size_t i = 0; i < steps_.size(); ++i)
    if (reached[i] && steps_[i] == "**") reached[i + 1] = true;
}

std::vector<bool> Glob::progress(std::string_view path) const {
  std::vector<bool> reached(steps_.size() + 1);
  reached[0] = true;
  pass_empty_runs(reached);
  for (const auto step : std::views::split(path, '/')) {
    if (reached.back()) break;
    const std::string name{std::string_view(step)};
    std::vector<bool> next(reached.size());
    for (size_t i = 0; i < steps_.size(); ++i) {
      if (!reached[i]) continue;
      if (steps_[i] == "**")
        next[i] = true;
      else if (::fnmatch(steps_[i].c_str(), name.c_str(), 0) == 0)
        next[i + 1] = true;
    }
    reached = std::move(next);
    pass_empty_runs(reached);
  }
  return reached;
}

}  // namespace sidekey
