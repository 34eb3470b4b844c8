#include "tables/delta/delta_actions.h"

#include <algorithm>
#include <ranges>

#include "tables/lake/metadata_files.h"

namespace sidekey {
namespace {

using ActionVisitor = std::function<void(const JsonView&)>;

void read_action_lines(std::string_view text, std::span<const std::string_view> kinds,
                       const ActionVisitor& visit) {
  bool has_any = false;
  for (const auto part : std::views::split(text, '\n')) {
    const std::string_view line(part);
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    has_any = true;
    const boost::json::value parsed = parse_json(line);
    for (const std::string_view kind : kinds)
      if (const auto action = JsonView(parsed, "a line").find(kind)) visit(*action);
  }
  if (!has_any) refuse("it is empty");
}

void read_action_rows(ColumnarFile& file, std::span<const std::string_view> kinds,
                      const ActionVisitor& visit) {
  std::vector<WantedColumn> columns;
  std::vector<std::string_view> names;
  for (size_t field = 0; field < file.fields().size(); ++field) {
    if (!std::ranges::contains(kinds, file.fields()[field].name)) continue;
    if (file.fields()[field].nesting != Nesting::record) continue;
    columns.push_back({.field = field});
    names.push_back(file.fields()[field].name);
  }
  if (columns.empty()) return;
  scan_whole_file(file, columns, [&](const Batch& batch, uint64_t /*first*/, size_t rows) {
    for (size_t i = 0; i < names.size(); ++i) {
      for (size_t row = 0; row < rows; ++row) {
        if (batch.columns[i].present[row] == missing_state) continue;
        const boost::json::value action = parse_json(batch.columns[i].text(row));
        visit(JsonView(action, names[i]));
      }
    }
  });
}

}  // namespace

void for_each_action(Sources& sources, const OutsideFile& file,
                     std::span<const std::string_view> kinds, const ActionVisitor& visit) {
  if (file.uri.ends_with(".json")) {
    const std::string text = read_logged_file(sources, file.uri);
    parsing(file.uri, [&] { read_action_lines(text, kinds, visit); });
    return;
  }
  const auto opened = open_columnar(sources.open(file), {.name = file.uri});
  parsing(file.uri, [&] { read_action_rows(*opened, kinds, visit); });
}

}  // namespace sidekey
