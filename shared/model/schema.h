// Finding a table's columns by the names that users give them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shared/model/catalog.h"

namespace sidekey {

struct ColumnRef {
  std::optional<std::string> family;  // May be left out where only one family has the qualifier.
  std::string qualifier;
};

constexpr std::string_view row_key_name = "_row";

inline std::string_view family_of(std::string_view column) {
  return column.substr(0, column.find(':'));
}
inline std::string_view qualifier_of(std::string_view column) {
  return column.substr(column.find(':') + 1);
}

// Refuses a name that is unknown or ambiguous.
const ColumnDef& find_column(const Table& table, const ColumnRef& reference);
// For `qualifier` or `family:qualifier` as one piece of text.
const ColumnDef& find_column(const Table& table, const std::string& name);
void require_family(const Table& table, std::string_view family);

// The bare qualifier when the table has one family.
std::string_view display_name(const Schema& schema, std::string_view column);

std::optional<size_t> position_of(const Selection& selection, std::string_view column);
// Adds `column` unless it is there, and returns its position.
size_t select_column(Selection& selection, const ColumnDef& column);
// Adds every cell of `family`. The columns of a narrow table get positions, which is compact and
// fast; those of a wide one go by name, so that a row costs only the cells that it has.
void select_family(Selection& selection, const Schema& schema, const std::string& family);

// Refuses an empty or oversized name, or one with a control character.
void require_name(std::string_view what, std::string_view name);

}  // namespace sidekey
