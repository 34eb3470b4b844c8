#pragma once

#include <string>
#include <vector>

namespace sidekey {

// One line, safe to print, which a shell reads back as exactly these words.
// REQUIRES: no word has a zero byte.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace sidekey
