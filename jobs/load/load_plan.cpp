#include "jobs/load/load_plan.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "shared/base/text.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

class LoadPlanner {
 public:
  explicit LoadPlanner(const LoadSpec& spec)
      : request_(spec.request),
        is_new_(!spec.before),
        plan_{.schema = spec.before.value_or(Schema{.open = is_hbase()}),
              .last_row_number = spec.last_row_number},
        schema_(plan_.schema),
        known_count_(schema_.columns.size()) {
    for (uint32_t i = 0; i < known_count_; ++i) positions_[schema_.columns[i].name] = i;
    found_.resize(known_count_);
    family_ = request_.family.empty() && schema_.families.size() <= 1
                  ? (is_new_ ? "cf" : schema_.families.at(0).name)
                  : request_.family;
  }

  LoadPlan plan(std::span<const FileShape> shapes) {
    uint64_t rows = 0;
    for (size_t i = 0; i < shapes.size(); ++i) {
      plan_.files.push_back(
          {.rows_before = rows, .columns = add_file(request_.files[i], shapes[i])});
      for (const FilePiece& piece : shapes[i].pieces) rows += piece.rows;
    }
    if (std::cmp_greater(rows, std::numeric_limits<int64_t>::max() - plan_.last_row_number))
      refuse("the table has run out of row numbers");
    if (schema_.columns.empty()) refuse("the input has no columns");
    settle_types();
    settle_key(shapes);
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool is_hbase() const { return !request_.columns.empty(); }
  [[nodiscard]] bool starts_over() const { return is_new_ || request_.mode == LoadMode::replace; }

  // What the table calls a file's column.
  [[nodiscard]] std::string full_name(const std::string& name) const {
    if (is_hbase()) return name.contains(':') ? name : name + ":";
    for (const ColumnDef& key : schema_.key)
      if (key != row_key_column && qualifier_of(key.name) == name) return key.name;
    if (!family_.empty()) return family_ + ":" + name;
    if (name.contains(':') &&
        std::ranges::contains(schema_.families, family_of(name), &Family::name))
      return name;
    std::vector<std::string> holders;
    for (const Family& family : schema_.families)
      if (positions_.contains(family.name + ":" + name))
        holders.push_back(family.name + ":" + name);
    if (holders.size() != 1)
      refuse("the table has several families; say with --family which one column {} belongs to",
             quote(name));
    return holders[0];
  }

  std::vector<uint32_t> add_file(const InputFile& file, const FileShape& shape) {
    std::vector<uint32_t> positions;
    std::unordered_set<uint32_t> used;
    for (FileColumn column : shape.columns) {
      if (is_hbase() ? column.name == hbase_row_key
                     : column.name.empty() && !column.evidence.seen && !column.type) {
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

  uint32_t add(const FileColumn& column) {
    const auto [entry, fresh] =
        positions_.try_emplace(full_name(column.name), schema_.columns.size());
    const auto& [name, position] = *entry;
    if (fresh) {
      if (position == columns_max) refuse("a table takes at most {} columns", columns_max);
      add_family(schema_, {.name = std::string(family_of(name))});
      schema_.columns.push_back({.name = name});
      found_.emplace_back();
    }
    FileColumn& joined = found_[position];
    if (position >= known_count_ && joined.type && column.type && joined.type != column.type &&
        !request_.types.contains(column.name))
      refuse("column {} is a {} in one file and a {} in another; choose with --types",
             quote(column.name), type_name(*joined.type), type_name(*column.type));
    joined.name = column.name;
    if (column.type) joined.type = column.type;
    joined.evidence.merge(column.evidence);
    return position;
  }

  // By the name in the files, or with or without its family.
  [[nodiscard]] uint32_t find_named(const std::string& name, std::string_view option) const {
    constexpr size_t shown_max = 30;
    std::vector<std::string> known;
    for (uint32_t i = 0; i < found_.size(); ++i) {
      if (found_[i].name.empty()) continue;
      if (found_[i].name == name || schema_.columns[i].name == name) return i;
      if (known.size() <= shown_max)
        known.push_back(known.size() < shown_max ? quote(found_[i].name) : "...");
    }
    refuse("{} names the column {}, which the input lacks; it has {}", option, quote(name),
           fmt::join(known, ", "));
  }

  void settle_types() {
    // Any later put may bring any text to a column of an open table.
    for (size_t i = known_count_; i < found_.size(); ++i)
      schema_.columns[i].type =
          found_[i].type.value_or(schema_.open ? Type() : found_[i].evidence.type());
    for (const auto& [name, type] : request_.types) {
      const uint32_t position = find_named(name, "--types");
      Type& settled = schema_.columns[position].type;
      if (position < known_count_ && settled != type && !starts_over())
        refuse("column {} is a {} in the table; `sidekey retype` changes that", quote(name),
               type_name(settled));
      settled = type;
    }
  }

  // The positions in the schema of the columns that make the key.
  std::vector<uint32_t> key_positions() {
    std::vector<uint32_t> positions;
    for (const std::string& name : request_.key) {
      const uint32_t position = find_named(name, "--key");
      if (std::ranges::contains(positions, position))
        refuse("--key names the column {} twice", quote(name));
      positions.push_back(position);
    }
    if (std::ranges::contains(schema_.key, row_key_column)) {
      if (positions.size() != 1)
        refuse("the table's row keys are plain text; say with --key which one column holds them");
      return positions;
    }
    std::vector<uint32_t> standing;
    std::vector<std::string_view> names;
    for (const ColumnDef& key : schema_.key) {
      standing.push_back(positions_.at(key.name));
      names.push_back(display_name(schema_, key.name));
    }
    if (positions.empty()) positions = standing;
    if (positions != standing && !starts_over())
      refuse("--key differs from the table's key, which is {}",
             names.empty() ? "the row number" : fmt::to_string(fmt::join(names, ",")));
    schema_.key.clear();
    for (const uint32_t position : positions) schema_.key.push_back(schema_.columns[position]);
    return positions;
  }

  void settle_key(std::span<const FileShape> shapes) {
    if (is_hbase()) {
      if (is_new_) schema_.key = {row_key_column};
      if (!std::ranges::contains(schema_.key, row_key_column))
        refuse("--columns is for tables whose row keys are plain text, and this one's are not");
      for (FilePlan& file : plan_.files)
        file.key_columns = {static_cast<uint32_t>(std::ranges::find(file.columns, ignored_column) -
                                                  file.columns.begin())};
      return;
    }
    for (const uint32_t position : key_positions()) {
      for (size_t i = 0; i < shapes.size(); ++i) {
        FilePlan& file = plan_.files[i];
        file.key_columns.push_back(std::ranges::find(file.columns, position) -
                                   file.columns.begin());
        if (file.key_columns.back() == file.columns.size())
          refuse("{} lacks the key column {}", quote(request_.files[i].name),
                 quote(display_name(schema_, schema_.columns[position].name)));
      }
    }
  }

  const LoadRequest& request_;
  bool is_new_;
  LoadPlan plan_;
  Schema& schema_;
  size_t known_count_;  // The columns that the table had.
  std::string family_;  // Empty where each column must find its own.
  std::unordered_map<std::string, uint32_t> positions_;
  std::vector<FileColumn> found_;  // What the files say of each column; no name if they lack it.
};

}  // namespace

LoadPlan plan_load(const LoadSpec& spec, std::span<const FileShape> shapes) {
  return LoadPlanner(spec).plan(shapes);
}

}  // namespace sidekey
