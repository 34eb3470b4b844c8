#include "shared/model/column_finder.h"

#include "shared/base/error.h"
#include "shared/model/schema.h"

namespace sidekey {

ColumnFinder::ColumnFinder(const Table& table, size_t names_to_find) : table_(table) {
  // For so few, looking through the columns costs less than hashing them.
  constexpr size_t few_names = 32;
  if (names_to_find <= few_names) return;
  candidates_.schema = {.families = table.schema.families, .open = table.schema.open};
  for (const ColumnDef& column : table.schema.columns)
    by_qualifier_.emplace(key_of(qualifier_of(column.name)), &column);
}

std::string ColumnFinder::key_of(std::string_view qualifier) const {
  return table_.schema.open ? std::string(qualifier) : folded(qualifier);
}

ColumnDef ColumnFinder::find(const std::string& name) {
  if (by_qualifier_.empty()) return find_column(table_, name);
  candidates_.schema.columns.clear();
  const auto add = [&](std::string_view qualifier) {
    for (auto [each, end] = by_qualifier_.equal_range(key_of(qualifier)); each != end; ++each)
      candidates_.schema.columns.push_back(*each->second);
  };
  add(name);
  if (name.contains(':')) add(qualifier_of(name));
  try {
    return find_column(candidates_, name);
  } catch (const Error&) {
    // The refusal should speak of the whole table.
    return find_column(table_, name);
  }
}

}  // namespace sidekey
