#include "tables/iceberg/iceberg_deletes.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"
#include "shared/model/cell_codec.h"
#include "tables/files/attached_reader.h"
#include "tables/lake/deletion_vector.h"
#include "tables/lake/logged_field.h"
#include "tables/lake/metadata_files.h"
#include "tables/lake/table_paths.h"

namespace sidekey {
namespace {

using DeletedByFile = std::map<std::string, roaring::Roaring>;
using DeletedKeys = std::unordered_set<std::string>;

// Beside its bytes, in a DeletedKeys.
constexpr size_t deleted_key_overhead = 72;

std::string key_of_deletes(const DeleteFile& deletes) {
  return fmt::format("deletes {} {} {} {}", deletes.offset, deletes.rows, checksum(deletes.detail),
                     deletes.uri);
}

WantedColumn position_delete_column(const ColumnarFile& file, const std::string& name, Type type) {
  const auto field = std::ranges::find(file.fields(), name, &FileField::name);
  if (field == file.fields().end())
    file.label().fail_unreadable(fmt::format("it lacks the column {}", name));
  return {.column = {.name = name, .type = type}, .field = field - file.fields().begin()};
}

std::pair<DeletedByFile, size_t> read_position_deletes(Sources& sources,
                                                       const DeleteFile& deletes) {
  const auto paths = decode<TablePaths>(deletes.detail);
  const auto file = open_logged_file(sources, deletes.uri);
  DeletedByFile by_file;
  std::string path;
  roaring::Roaring* of_path = nullptr;
  const auto take = [&](const Batch& batch, uint64_t /*first*/, size_t rows) {
    for (size_t row = 0; row < rows; ++row) {
      const Cell named = batch.columns[0].cell(row);
      const Cell position = batch.columns[1].cell(row);
      if (!named.present || !position.present) refuse("a delete lacks its file or its position");
      if (of_path == nullptr || named.bytes != path)
        of_path = &by_file[paths.place_of(path = named.bytes)];
      of_path->add(deletable_row(position.word));
    }
  };
  parsing(deletes.uri, [&] {
    scan_whole_file(*file,
                    {position_delete_column(*file, "file_path", {}),
                     position_delete_column(*file, "pos", {.kind = TypeKind::int64})},
                    take);
  });
  size_t memory = 0;
  for (const auto& [uri, rows] : by_file) memory += uri.size() + (2 * rows.getSizeInBytes());
  return {std::move(by_file), memory};
}

// Gives `visit` each row's cells in those columns, as bytes that are equal for equal cells. A
// missing cell equals another.
void for_each_equality_key(ColumnarFile& file, std::vector<WantedColumn> columns,
                           const std::function<void(uint64_t row, const std::string& key)>& visit) {
  std::string key;
  scan_whole_file(file, std::move(columns), [&](const Batch& batch, uint64_t first, size_t rows) {
    for (size_t row = 0; row < rows; ++row) {
      key.clear();
      for (const Column& column : batch.columns) append_cell(key, column.form, column.cell(row));
      visit(first + row, key);
    }
  });
}

std::vector<WantedColumn> locate_compared(const std::string& detail, const ColumnarFile& file,
                                          std::span<const PartitionCell> partition) {
  std::vector<WantedColumn> columns;
  for (const LoggedField& field : decode<LoggedField>(detail).children)
    columns.push_back(
        locate_logged(field, {.name = ":" + field.name, .type = field.type}, file, partition));
  return columns;
}

std::pair<DeletedKeys, size_t> read_equality_deletes(Sources& sources, const DeleteFile& deletes) {
  const auto file = open_logged_file(sources, deletes.uri);
  const std::vector<WantedColumn> columns = locate_compared(deletes.detail, *file, {});
  if (!std::ranges::all_of(columns,
                           [](const WantedColumn& each) { return each.field.has_value(); }))
    file->label().fail_unreadable("it lacks a column that its deletes go by");
  DeletedKeys keys;
  size_t memory = 0;
  for_each_equality_key(*file, columns, [&](uint64_t /*row*/, const std::string& key) {
    if (keys.insert(key).second) memory += key.size() + deleted_key_overhead;
  });
  return {std::move(keys), memory};
}

// All of `group` compare the same columns.
void add_equal_rows(FileCache& files, const ListedFile& file,
                    std::span<const DeleteFile* const> group, roaring::Roaring& deleted) {
  std::vector<std::shared_ptr<const DeletedKeys>> sets;
  for (const DeleteFile* deletes : group)
    sets.push_back(files.objects().get<DeletedKeys>(key_of_deletes(*deletes), [&] {
      return read_equality_deletes(files.sources(), *deletes);
    }));
  const auto opened = open_attached(files, file);
  for_each_equality_key(
      *opened, locate_compared(group[0]->detail, *opened, file.partition),
      [&](uint64_t row, const std::string& key) {
        if (std::ranges::any_of(sets, [&](const auto& keys) { return keys->contains(key); }))
          deleted.add(deletable_row(row));
      });
}

roaring::Roaring all_deleted_rows(FileCache& files, const FileListing& listing,
                                  const ListedFile& file) {
  roaring::Roaring deleted;
  std::map<std::string_view, std::vector<const DeleteFile*>> by_columns;
  for (const uint32_t position : file.deletes) {
    const DeleteFile& deletes = listing.deletes.at(position);
    if (deletes.kind == iceberg_vector) deleted |= *read_deletion_vector(files, deletes);
    if (deletes.kind == equality_deletes) by_columns[deletes.detail].push_back(&deletes);
    if (deletes.kind != position_deletes) continue;
    const auto by_file = files.objects().get<DeletedByFile>(
        key_of_deletes(deletes), [&] { return read_position_deletes(files.sources(), deletes); });
    if (const auto own = by_file->find(file.uri); own != by_file->end()) deleted |= own->second;
  }
  for (const auto& [columns, group] : by_columns) add_equal_rows(files, file, group, deleted);
  return deleted;
}

}  // namespace

DeletedRows read_iceberg_deletes(FileCache& files, const FileListing& listing,
                                 const ListedFile& file) {
  const DeleteFile& first = listing.deletes.at(file.deletes.at(0));
  if (file.deletes.size() == 1 && first.kind == iceberg_vector)
    return read_deletion_vector(files, first);
  std::string key = fmt::format("deleted rows {} {}", file.identity, file.uri);
  for (const uint32_t position : file.deletes)
    append_sized(key, key_of_deletes(listing.deletes.at(position)));
  return files.objects().get<roaring::Roaring>(key, [&] {
    roaring::Roaring deleted = all_deleted_rows(files, listing, file);
    const size_t memory = 2 * deleted.getSizeInBytes();
    return std::pair(std::move(deleted), memory);
  });
}

}  // namespace sidekey
