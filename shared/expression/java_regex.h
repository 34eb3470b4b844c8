// HBase's regular expressions are Java's, and ours are run by RE2, in time that follows the text.
#pragma once

#include <string>
#include <string_view>

namespace sidekey {

struct TranslatedRegex {
  std::string on_whole;
  // Java's `$` also matches before a line end that ends the text. This is for the text without
  // that line end, and is empty if the expression has no `$`.
  std::string before_line_end;
};

// Refuses, by name, what RE2 would take in another sense. RE2 itself refuses what it lacks.
TranslatedRegex translate_java_regex(std::string_view pattern);

// As Java sees line ends.
std::string_view without_last_line_end(std::string_view text);

}  // namespace sidekey
