#include "test/support/mirrored_folder.h"

#include <filesystem>

#include "jobs/attach/attach.h"
#include "shared/codec/wire.h"

namespace sidekey::test {

void MirroredFolder::put_file(const std::string& path, const std::vector<TextColumn>& columns,
                              const FileLayout& layout,
                              const std::map<std::string, Text>& partitions) {
  const std::string uri = write_lake_file(uri_of(path), columns, layout);
  forget_rows(path);
  for (size_t number = 0; number < columns[0].cells.size(); ++number) {
    ModelRow row{.key = fmt::format("{},{}", path, number + 1), .cells = {{"cf:_file", {uri}}}};
    for (const TextColumn& column : columns)
      if (const Text& cell = column.cells[number]) row.cells["cf:" + column.name] = {*cell};
    for (const auto& [name, cell] : partitions)
      if (cell) row.cells["cf:" + name] = {*cell};
    rows()[row.key] = row;
  }
}

void MirroredFolder::remove_file(const std::string& path) {
  std::filesystem::remove(uri_of(path));
  forget_rows(path);
}

void MirroredFolder::forget_rows(const std::string& path) {
  rows().erase(rows().lower_bound(path + ",0"), rows().lower_bound(path + ",:"));
}

void MirroredFolder::attach(const std::map<std::string, Type>& types) {
  finish(start("attach", encode(AttachRequest{.uri = node().path("lake"), .types = types})));
}

}  // namespace sidekey::test
