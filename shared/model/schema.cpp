#include "shared/model/schema.h"

#include <algorithm>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

bool has_family(const Schema& schema, std::string_view family) {
  return std::ranges::contains(schema.families, family, &Family::name);
}

[[noreturn]] void refuse_unknown(const Table& table, const ColumnRef& reference) {
  constexpr size_t shown_max = 30;
  const auto& columns = table.schema.columns;
  std::string known;
  for (size_t i = 0; i < std::min(columns.size(), shown_max); ++i)
    known += (i == 0 ? "" : ", ") + printable(display_name(table.schema, columns[i].name));
  refuse(
      "table {} has no column {}; its columns: {}{}", quote(table.name),
      quote(reference.family ? *reference.family + ":" + reference.qualifier : reference.qualifier),
      known, columns.size() > shown_max ? ", ..." : "");
}

}  // namespace

void require_family(const Table& table, std::string_view family) {
  if (has_family(table.schema, family)) return;
  std::string known;
  for (const Family& each : table.schema.families) known += (known.empty() ? "" : ", ") + each.name;
  refuse("table {} has no family {}; its families: {}", quote(table.name), quote(family), known);
}

const ColumnDef& find_column(const Table& table, const ColumnRef& reference) {
  if (reference.family) require_family(table, *reference.family);
  const ColumnDef* found = nullptr;
  for (const ColumnDef& column : table.schema.columns) {
    if (qualifier_of(column.name) != reference.qualifier) continue;
    if (reference.family && family_of(column.name) != *reference.family) continue;
    if (found != nullptr)
      refuse("column {} is ambiguous: write {} or {}", quote(reference.qualifier),
             quote(found->name), quote(column.name));
    found = &column;
  }
  if (found == nullptr) refuse_unknown(table, reference);
  return *found;
}

const ColumnDef& find_column(const Table& table, const std::string& name) {
  const auto& columns = table.schema.columns;
  // A file's header may give a qualifier that itself starts with a family's name.
  const auto has_it_as_qualifier = [&](const ColumnDef& column) {
    return qualifier_of(column.name) == name;
  };
  if (!name.contains(':') || !has_family(table.schema, family_of(name)) ||
      (!std::ranges::contains(columns, name, &ColumnDef::name) &&
       std::ranges::any_of(columns, has_it_as_qualifier)))
    return find_column(table, ColumnRef{.qualifier = name});
  return find_column(table, ColumnRef{.family = std::string(family_of(name)),
                                      .qualifier = std::string(qualifier_of(name))});
}

std::string_view display_name(const Schema& schema, std::string_view column) {
  return schema.families.size() == 1 ? qualifier_of(column) : column;
}

std::optional<size_t> position_of(const Selection& selection, std::string_view column) {
  const auto found = std::ranges::find(selection.columns, column, &ColumnDef::name);
  if (found == selection.columns.end()) return std::nullopt;
  return found - selection.columns.begin();
}

size_t select_column(Selection& selection, const ColumnDef& column) {
  if (const auto position = position_of(selection, column.name)) return *position;
  selection.columns.push_back(column);
  return selection.columns.size() - 1;
}

void select_family(Selection& selection, const Schema& schema, const std::string& family) {
  constexpr size_t narrow_columns_max = 256;
  if (!std::ranges::contains(selection.families, family)) selection.families.push_back(family);
  if (schema.columns.size() > narrow_columns_max) return;
  for (const ColumnDef& column : schema.columns)
    if (family_of(column.name) == family) select_column(selection, column);
}

void require_name(std::string_view what, std::string_view name) {
  if (name.empty()) refuse("{} name cannot be empty", what);
  if (name.size() > name_bytes_max)
    refuse("{} name is longer than {} bytes: {}", what, name_bytes_max, quote(name));
  if (printable(name) != name)
    refuse("{} name must be UTF-8 text without control characters: {}", what, quote(name));
}

}  // namespace sidekey
