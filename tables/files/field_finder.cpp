#include "tables/files/field_finder.h"

#include <algorithm>

#include "shared/base/text.h"
#include "shared/model/schema.h"

namespace sidekey {

FieldFinder::FieldFinder(const ColumnarFile& file) : file_(file) {
  for (const FileField& field : file.fields())
    if (!by_name_.emplace(field.name, by_name_.size()).second)
      file.label().fail_unreadable(fmt::format("it has two columns named {}", quote(field.name)));
}

std::optional<size_t> FieldFinder::find(const ColumnDef& column,
                                        std::span<const ColumnDef> columns) {
  const std::string_view name = qualifier_of(column.name);
  if (const auto exact = by_name_.find(name); exact != by_name_.end()) return exact->second;
  if (by_folded_name_.empty())
    for (const auto& [each, field] : by_name_) by_folded_name_.emplace(folded(each), field);
  const std::string plain = folded(name);
  const auto [first, end] = by_folded_name_.equal_range(plain);
  if (first == end || std::ranges::any_of(columns, [&](const ColumnDef& other) {
        return other.name != column.name && folded(qualifier_of(other.name)) == plain;
      }))
    return std::nullopt;
  if (std::next(first) != end)
    file_.label().fail_unreadable(
        fmt::format("both {} and {} could be its column {}; attach the table again",
                    quote(file_.fields()[first->second].name),
                    quote(file_.fields()[std::next(first)->second].name), quote(name)));
  return first->second;
}

}  // namespace sidekey
