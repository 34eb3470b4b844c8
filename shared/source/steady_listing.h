// A folder is not listed in one instant. A program that compacts it adds a file and then removes
// the old ones, so a listing can pass the new file's place too early and the old ones' too late,
// and have neither. Such a listing would be a wrong answer with no sign of it.
#pragma once

#include "shared/source/sources.h"

namespace sidekey {

struct ListingPass {
  std::optional<std::vector<OutsideFile>> files;  // As Sources::list gives them.
  bool is_of_one_moment = false;                  // Nothing can have changed while it was made.
  bool met_a_removal = false;
};

// Lists until a pass is of one moment, or has every file of the pass before it. So files that are
// only being added never hold it up. Throws ErrorKind::unavailable if files keep going.
std::optional<std::vector<OutsideFile>> list_steadily(const std::string& uri,
                                                      const std::function<ListingPass()>& list);

inline std::string_view last_step(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

// Hadoop's rule, for one step of a path. Writers use such names for files in the making. A
// partition's name may start with an underscore all the same.
inline bool is_hidden_name(std::string_view name) {
  return name.starts_with('.') || (name.starts_with('_') && !name.contains('=')) ||
         name.ends_with("._COPYING_");
}

}  // namespace sidekey
