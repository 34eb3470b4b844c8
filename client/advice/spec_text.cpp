#include "client/advice/spec_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "shared/base/text.h"
#include "shared/model/schema.h"

namespace sidekey {

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

std::string spelled(std::string_view name) {
  if (!name.empty() && std::ranges::all_of(name, is_word_character)) return std::string(name);
  std::string quoted;
  append_double_quoted(quoted, name);
  return quoted;
}

std::string spec_of(const std::string& index, const std::vector<std::string>& columns) {
  std::string spec = spelled(index) + "=>";
  std::string_view family;
  for (const std::string& column : columns) {
    if (family == family_of(column))
      spec += ',';
    else
      spec += fmt::format("{}{}:", family.empty() ? "" : ";", spelled(family_of(column)));
    family = family_of(column);
    spec += fmt::format("[{}]", spelled(qualifier_of(column)));
  }
  return spec;
}

}  // namespace sidekey
