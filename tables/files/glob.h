#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sidekey {

// A shell's pattern for relative paths, in which a step of `**` stands for any number of folders.
// If it matches a folder, it matches all that is in it. So the empty pattern matches everything.
class Glob {
 public:
  explicit Glob(std::string_view pattern);

  [[nodiscard]] bool matches(std::string_view path) const { return progress(path).back(); }
  [[nodiscard]] bool may_match_in(std::string_view folder) const;

 private:
  // For each number of the pattern's steps, whether the path can have used up just so many.
  [[nodiscard]] std::vector<bool> progress(std::string_view path) const;
  void pass_empty_runs(std::vector<bool>& reached) const;

  std::vector<std::string> steps_;
};

}  // namespace sidekey
