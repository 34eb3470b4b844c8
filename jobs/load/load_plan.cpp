#include "jobs/load/load_plan.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "shared/base/text.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

class ColumnUnion {
 public:
  explicit ColumnUnion(const LoadRequest& request) : request_(request) {}

  std::vector<uint32_t> add_file(const InputFile& file, const FileShape& shape) {
    std::vector<uint32_t> positions;
    std::unordered_set<uint32_t> used;
    for (FileColumn column : shape.columns) {
      if (column.name.empty() && !column.evidence.seen && !column.type) {
        positions.push_back(ignored_column);
        continue;
      }
      if (column.name.empty()) column.name = fmt::format("column{}", positions.size() + 1);
      if (column.name.size() > name_bytes_max)
        refuse("{} has a column name longer than {} bytes: {}", quote(file.name), name_bytes_max,
               quote(column.name));
      positions.push_back(add(column));
      if (!used.insert(positions.back()).second)
        refuse("{} has two columns named {}; rename one", quote(file.name), quote(column.name));
    }
    return positions;
  }

  [[nodiscard]] const std::vector<FileColumn>& columns() const { return columns_; }

 private:
  uint32_t add(const FileColumn& column) {
    const auto [entry, fresh] = positions_.try_emplace(column.name, columns_.size());
    if (fresh) columns_.push_back({.name = column.name});
    if (columns_.size() > columns_max) refuse("a table takes at most {} columns", columns_max);
    FileColumn& joined = columns_[entry->second];
    if (joined.type && column.type && joined.type != column.type &&
        !request_.types.contains(column.name))
      refuse("column {} is a {} in one file and a {} in another; choose with --types",
             quote(column.name), type_name(*joined.type), type_name(*column.type));
    if (column.type) joined.type = column.type;
    joined.evidence.merge(column.evidence);
    return entry->second;
  }

  const LoadRequest& request_;
  std::vector<FileColumn> columns_;
  std::unordered_map<std::string, uint32_t> positions_;
};

size_t find_named(const std::vector<FileColumn>& columns, const std::string& name,
                  std::string_view option) {
  const auto found = std::ranges::find(columns, name, &FileColumn::name);
  if (found != columns.end()) return found - columns.begin();
  constexpr size_t shown_max = 30;
  std::string known;
  for (size_t i = 0; i < std::min(columns.size(), shown_max); ++i)
    known += (i == 0 ? "" : ", ") + quote(columns[i].name);
  refuse("{} names the column {}, which the input lacks; it has {}{}", option, quote(name), known,
         columns.size() > shown_max ? ", ..." : "");
}

}  // namespace

LoadPlan plan_load(const LoadRequest& request, std::span<const FileShape> shapes) {
  LoadPlan plan{.schema = {.families = {{.name = request.family}}}};
  ColumnUnion joined(request);
  uint64_t rows = 0;
  for (size_t i = 0; i < shapes.size(); ++i) {
    plan.files.push_back(
        {.rows_before = rows, .columns = joined.add_file(request.files[i], shapes[i])});
    for (const FilePiece& piece : shapes[i].pieces) rows += piece.rows;
  }
  if (joined.columns().empty()) refuse("the input has no columns");

  auto& columns = plan.schema.columns;
  for (const FileColumn& column : joined.columns())
    columns.push_back({.name = request.family + ":" + column.name,
                       .type = column.type.value_or(column.evidence.type())});
  for (const auto& [name, type] : request.types)
    columns[find_named(joined.columns(), name, "--types")].type = type;
  for (const std::string& name : request.key) {
    const size_t position = find_named(joined.columns(), name, "--key");
    if (std::ranges::contains(plan.schema.key, columns[position]))
      refuse("--key names the column {} twice", quote(name));
    plan.schema.key.push_back(columns[position]);
    for (size_t i = 0; i < shapes.size(); ++i)
      if (!std::ranges::contains(plan.files[i].columns, position))
        refuse("{} lacks the key column {}", quote(request.files[i].name), quote(name));
  }
  return plan;
}

}  // namespace sidekey
