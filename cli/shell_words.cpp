#include "cli/shell_words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "shared/base/text.h"

namespace sidekey {
namespace {

bool is_plain(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || std::string_view("_-.,:/").contains(c);
}

std::string shell_word(const std::string& word) {
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted;
  if (printable(word) == word) {
    for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
    return "'" + quoted + "'";
  }
  // In octal, since a shell may take a third digit after \x.
  for (const char c : word)
    quoted +=
        is_plain(c) ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  return "$'" + quoted + "'";
}

}  // namespace

std::string shell_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

}  // namespace sidekey
