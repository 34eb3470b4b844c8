#include "jobs/load/column_names.h"

#include <cctype>

namespace sidekey {

std::string folded(std::string_view name) {
  std::string plain(trimmed(name));
  for (char& c : plain) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return plain;
}

void ColumnNames::add(std::string_view name) {
  if (trimmed(name).empty() || !known_.emplace(name).second) return;
  if (const auto [entry, fresh] = by_folded_.try_emplace(folded(name), name); !fresh)
    entry->second.clear();
}

void ColumnNames::suggest(std::string_view name) {
  if (!by_folded_.contains(folded(name))) add(name);
}

std::vector<std::string> ColumnNames::adopt(std::span<const FileColumn> columns, bool trims) {
  std::unordered_map<std::string, size_t> alike;
  for (const FileColumn& column : columns) ++alike[folded(column.name)];
  std::vector<std::string> names;
  for (const FileColumn& column : columns) {
    const std::string plain = folded(column.name);
    std::string& name = names.emplace_back(column.name);
    if (known_.contains(name) || (alike[plain] > 1 && !plain.empty())) continue;
    if (const auto like = by_folded_.find(plain); like != by_folded_.end() && !like->second.empty())
      name = like->second;
    else if (trims)
      name = trimmed(column.name);
  }
  for (const std::string& name : names) add(name);
  return names;
}

}  // namespace sidekey
