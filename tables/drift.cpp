#include "tables/drift.h"

#include <unordered_map>
#include <unordered_set>

#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"
#include "tables/files/file_table.h"
#include "tables/table_snapshot.h"

namespace sidekey {
namespace {

// Without a log, a column is known by its name.
std::string_view id_of_column(const Attachment& table, size_t column) {
  return table.logged.empty() ? table.columns[column].name : table.logged[column].id;
}

std::string_view reading_of_column(const Attachment& table, size_t column) {
  return table.logged.empty() ? std::string_view() : table.logged[column].reading;
}

}  // namespace

Drift find_drift(FileCache& files, const Table& table, bool only_columns) {
  const auto snapshot = snapshot_of(table);
  Drift drift{.basis = attachment_mark(table), .attachment = snapshot->changed_columns(files)};
  if (drift.attachment || only_columns) return drift;
  for (const auto& [name, coverage] : snapshot->coverage(files, /*count_rows=*/false).indexes)
    if (coverage.files_behind > 0) drift.indexes_behind.push_back(name);
  return drift;
}

uint64_t attachment_mark(const Table& table) {
  return table.attached ? checksum(encode(*table.attached)) : 0;
}

std::map<std::string, ColumnFate> take_attachment(Table& table, Attachment newer) {
  const Attachment& older = attachment_of(table);
  std::unordered_set<std::string_view> older_ids;
  for (size_t i = 0; i < older.columns.size(); ++i) older_ids.insert(id_of_column(older, i));
  std::unordered_map<std::string_view, size_t> by_id;
  std::unordered_map<std::string_view, size_t> added_by_name;
  for (size_t i = 0; i < newer.columns.size(); ++i) {
    by_id[id_of_column(newer, i)] = i;
    if (!older_ids.contains(id_of_column(newer, i))) added_by_name[newer.columns[i].name] = i;
  }

  std::map<std::string, ColumnFate> fates;
  for (size_t i = 0; i < older.columns.size(); ++i) {
    const ColumnDef& column = older.columns[i];
    ColumnFate& fate = fates[column.name];
    if (const auto kept = by_id.find(id_of_column(older, i)); kept != by_id.end()) {
      fate = {
          .now = newer.columns[kept->second],
          .has_same_cells = newer.columns[kept->second].type == column.type &&
                            reading_of_column(newer, kept->second) == reading_of_column(older, i)};
    } else if (const auto added = added_by_name.find(column.name); added != added_by_name.end()) {
      // It was dropped and added again, or the whole table was made anew.
      fate.now = newer.columns[added->second];
    }
  }
  table.schema.columns = newer.columns;
  table.attached = std::move(newer);
  return fates;
}

}  // namespace sidekey
