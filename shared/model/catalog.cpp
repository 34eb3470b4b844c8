#include "shared/model/catalog.h"

#include <algorithm>
#include <array>

#include "shared/base/error.h"
#include "shared/base/overloaded.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

template <class Named>
std::string some_names(const std::map<std::string, Named>& known) {
  constexpr size_t shown_max = 20;
  std::string names;
  size_t shown = 0;
  for (const auto& [name, named] : known) {
    if (shown++ == shown_max) return names + ", ...";
    names += (names.empty() ? "" : ", ") + printable(name);
  }
  return names.empty() ? "none" : names;
}

}  // namespace

void apply_edit(Catalog& catalog, const CatalogEdit& edit) {
  Table* changed = std::visit(
      Overloaded{
          [&](const PutTable& put) { return &(catalog.tables[put.table.name] = put.table); },
          [&](const PutIndex& put) {
            Table& table = catalog.tables.at(put.table);
            table.indexes[put.index.def.name] = put.index;
            return &table;
          },
          [&](const RemoveIndex& remove) {
            Table& table = catalog.tables.at(remove.table);
            table.indexes.erase(remove.index);
            return &table;
          },
      },
      edit);
  changed->revision = ++catalog.revision;
}

const Table& find_table(const Catalog& catalog, const std::string& name) {
  const auto found = catalog.tables.find(name);
  if (found == catalog.tables.end())
    refuse("there is no table {}; tables: {}", quote(name), some_names(catalog.tables));
  return found->second;
}

const Index& find_index(const Table& table, const std::string& name) {
  const auto found = table.indexes.find(name);
  if (found == table.indexes.end())
    refuse("table {} has no index {}; its indexes: {}", quote(table.name), quote(name),
           some_names(table.indexes));
  return found->second;
}

std::string_view state_name(IndexState state) {
  constexpr std::array names{"INACTIVE", "BUILDING", "ACTIVE", "UNUSABLE", "DROPPING"};
  return names.at(static_cast<size_t>(state));
}

uint64_t row_count(const Table& table) {
  uint64_t rows = 0;
  for (const Layer& layer : table.layers) rows += layer.rows;
  return rows;
}

uint64_t total_bytes(const std::vector<DataFile>& files) {
  uint64_t bytes = 0;
  for (const DataFile& file : files) bytes += file.bytes;
  return bytes;
}

uint64_t total_rows(const std::vector<DataFile>& files) {
  uint64_t rows = 0;
  for (const DataFile& file : files) rows += file.rows;
  return rows;
}

std::vector<std::string> file_names(const Table& table) {
  std::vector<std::string> names;
  for (const Layer& layer : table.layers)
    for (const DataFile& file : layer.files) names.push_back(file.name);
  for (const auto& [name, index] : table.indexes)
    for (const DataFile& file : index.data.files) names.push_back(file.name);
  return names;
}

size_t file_holding(const std::vector<DataFile>& files, std::string_view key) {
  const auto after = std::ranges::upper_bound(files, key, std::less(), &DataFile::first_key);
  return after == files.begin() ? 0 : after - files.begin() - 1;
}

std::vector<KeyRange> ranges_between(const std::vector<std::string>& cuts) {
  std::vector<KeyRange> ranges(1);
  for (const std::string& cut : cuts) {
    if (cut <= ranges.back().start) continue;
    ranges.back().end = cut;
    ranges.push_back({.start = cut});
  }
  return ranges;
}

}  // namespace sidekey
