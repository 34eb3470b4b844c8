#include "jobs/load/column_names.h"

#include "shared/model/schema.h"
#include "shared/model/spelling.h"

namespace sidekey {

void ColumnNames::add(std::string_view name) {
  if (trimmed(name).empty() || !known_.emplace(name).second) return;
  if (!by_folded_.try_emplace(folded(name), name).second) tell_apart(name);
}

void ColumnNames::suggest(std::string_view name) {
  if (!by_folded_.contains(folded(name))) add(name);
}

void ColumnNames::tell_apart(std::string_view name) {
  if (!trimmed(name).empty()) told_apart_.insert(folded(name));
}

std::string ColumnNames::adopt(const std::string& name, bool trims) {
  const std::string plain = folded(name);
  if (known_.contains(name) || told_apart_.contains(plain)) return name;
  if (const auto like = by_folded_.find(plain); like != by_folded_.end()) return like->second;
  std::string adopted(trims ? trimmed(name) : name);
  add(adopted);
  return adopted;
}

std::vector<std::string_view> twins_among(const std::vector<std::string_view>& names) {
  std::unordered_set<std::string> seen;
  std::vector<std::string_view> twins;
  for (const std::string_view name : names)
    if (!seen.insert(folded(name)).second) twins.push_back(name);
  return twins;
}

}  // namespace sidekey
