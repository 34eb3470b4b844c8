#include "jobs/attach/found_shape.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "shared/base/text.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

std::optional<Type> as_decimal(Type type) {
  constexpr std::array<uint8_t, 4> digits{3, 5, 10, 19};
  if (is_integer(type))
    return Type{.kind = TypeKind::decimal,
                .precision = digits.at(static_cast<size_t>(type.kind) -
                                       static_cast<size_t>(TypeKind::int8))};
  return type.kind == TypeKind::decimal ? std::optional(type) : std::nullopt;
}

std::optional<Type> common_type(Type a, Type b) {
  if (std::pair(a.kind, a.scale) > std::pair(b.kind, b.scale)) std::swap(a, b);
  if (a == b || (is_integer(a) && is_integer(b)) ||
      (a.kind == b.kind && a.kind == TypeKind::timestamp))
    return b;
  if (is_floating(b) && (is_floating(a) || (is_integer(a) && a.kind != TypeKind::int64)))
    return Type{.kind = TypeKind::float64};
  const auto x = as_decimal(a);
  const auto y = as_decimal(b);
  if (!x || !y) return std::nullopt;
  const uint8_t scale = std::max(x->scale, y->scale);
  const int precision = std::max(x->precision - x->scale, y->precision - y->scale) + scale;
  if (std::cmp_greater(precision, decimal_digits_max)) return std::nullopt;
  return Type{
      .kind = TypeKind::decimal, .precision = static_cast<uint8_t>(precision), .scale = scale};
}

void merge_column(FoundColumn& known, const FoundColumn& column) {
  if (!column.type) return;
  const auto common = known.type ? common_type(*known.type, *column.type) : column.type;
  if (!common)
    refuse("column {} is a {} in {} and a {} in {}; choose with --types", quote(column.name),
           type_name(known.type.value_or(Type())), printable(known.file), type_name(*column.type),
           printable(column.file));
  if (std::exchange(known.type, common) != common) known.file = column.file;
}

}  // namespace

void merge_shapes(FoundShape& all, const FoundShape& more, const AttachRequest& request) {
  std::unordered_map<std::string, size_t> positions;
  for (const FoundColumn& column : all.columns) positions.emplace(column.name, positions.size());
  for (const FoundColumn& column : more.columns) {
    const auto [position, fresh] = positions.emplace(column.name, positions.size());
    if (fresh)
      all.columns.push_back(column);
    else if (!request.types.contains(column.name))
      merge_column(all.columns[position->second], column);
  }
  if (all.columns.size() > columns_max) refuse("a table takes at most {} columns", columns_max);
  for (const FoundPartition& partition : more.partitions) {
    const auto known = std::ranges::find(all.partitions, partition.name, &FoundPartition::name);
    if (known == all.partitions.end())
      all.partitions.push_back(partition);
    else
      known->evidence.merge(partition.evidence);
  }
  all.files += more.files;
  all.rows += more.rows;
  all.bytes += more.bytes;
}

Attachment settle_attachment(const FoundShape& shape, const AttachRequest& request) {
  if (shape.files == 0) refuse("there is no Parquet or ORC file in {}", printable(request.uri));
  Attachment table{
      .uri = request.uri, .files = shape.files, .rows = shape.rows, .bytes = shape.bytes};
  auto unused = request.types;
  const auto add = [&](const std::string& name, Type type) {
    if (name.size() > name_bytes_max)
      refuse("a column's name is longer than {} bytes: {}", name_bytes_max, quote(name));
    if (const auto given = unused.extract(name)) type = given.mapped();
    return table.columns.emplace_back(attached_family + ":" + name, type).name;
  };
  for (const FoundColumn& column : shape.columns)
    if (!std::ranges::contains(shape.partitions, column.name, &FoundPartition::name))
      add(column.name, column.type.value_or(Type()));
  for (const FoundPartition& partition : shape.partitions)
    table.partitions.push_back(add(partition.name, partition.evidence.type()));
  if (!unused.empty())
    refuse("--types names the column {}, which the files lack", quote(unused.begin()->first));
  if (table.columns.empty()) refuse("the files in {} have no columns", printable(request.uri));
  return table;
}

}  // namespace sidekey
