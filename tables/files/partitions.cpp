#include "tables/files/partitions.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/schema.h"
#include "tables/partition_choice.h"

namespace sidekey {

std::string unescape_path(std::string_view text) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    const char* digits = text.data() + i + 1;
    uint8_t byte = 0;
    const bool escape = text[i] == '%' && i + 2 < text.size() &&
                        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += escape ? static_cast<char>(byte) : text[i];
    if (escape) i += 2;
  }
  return plain;
}

std::string_view path_of(const Attachment& table, const ListedFile& file) {
  const std::string_view uri = file.uri;
  if (uri == table.uri) return uri.substr(uri.rfind('/') + 1);
  const size_t start = table.uri.size() + (table.uri.ends_with('/') ? 0 : 1);
  return uri.starts_with(table.uri) && uri[start - 1] == '/' ? uri.substr(start) : uri;
}

std::string_view folder_of(const Attachment& table, const ListedFile& file) {
  const std::string_view path = path_of(table, file);
  return path.contains('/') ? path.substr(0, path.rfind('/')) : std::string_view();
}

std::vector<PartitionValue> partitions_of(std::string_view folder) {
  std::vector<PartitionValue> partitions;
  for (const auto part : std::views::split(folder, '/')) {
    const std::string_view step(part);
    const size_t mark = step.find('=');
    if (mark == 0 || mark == std::string_view::npos) continue;
    PartitionValue partition{.name = unescape_path(step.substr(0, mark))};
    if (step.substr(mark + 1) != null_partition)
      partition.value = unescape_path(step.substr(mark + 1));
    if (!std::ranges::contains(partitions, folded(partition.name),
                               [](const PartitionValue& each) { return folded(each.name); }))
      partitions.push_back(std::move(partition));
  }
  return partitions;
}

std::optional<Column> partition_cell(std::string_view folder, const ColumnDef& column) {
  for (const auto& [name, value] : partitions_of(folder)) {
    if (folded(name) != folded(qualifier_of(column.name))) continue;
    std::string scratch;
    const auto cell = value ? parse_cell(column.type, *value, scratch) : Cell();
    if (!cell)
      refuse("the folder {} gives column {} the value {}, which is no {}; attach the table again",
             quote(folder), quote(name), quote(value.value_or("")), type_name(column.type));
    Column cells{.form = form_of(column.type)};
    cells.push(*cell);
    return cells;
  }
  return std::nullopt;
}

std::string describe_clash(const PartitionValue& partition, std::string_view own_cell) {
  return fmt::format(
      "column {} holds {}, and the file's folder says {}; say " SETTING("trust-folders") " if the folder is "
      "right, or name what lies inside the folder",
      quote(partition.name), quote(own_cell),
      partition.value ? quote(*partition.value) : "that it is missing");
}

bool names_the_file(const Attachment& table, const ColumnDef& column) {
  return column == file_column &&
         !std::ranges::contains(table.columns, column.name, &ColumnDef::name);
}

}  // namespace sidekey
