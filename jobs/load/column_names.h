#pragma once

#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "jobs/load/spelling_evidence.h"

namespace sidekey {

// In small letters, and without spaces around it.
std::string folded(std::string_view name);

// The names that a load knows columns by. A file's column takes one of them if it differs only in
// letter case or in spaces around it, and no other column of the file could be meant.
class ColumnNames {
 public:
  void add(std::string_view name);
  // Adds it unless a name like it is known.
  void suggest(std::string_view name);
  // Gives the names of a file's columns, and adds them. With `trims`, new ones lose their spaces.
  std::vector<std::string> adopt(std::span<const FileColumn> columns, bool trims);

 private:
  std::unordered_set<std::string> known_;
  std::unordered_map<std::string, std::string> by_folded_;  // Empty where several are alike.
};

}  // namespace sidekey
