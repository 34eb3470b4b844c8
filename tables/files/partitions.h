// Hive's `name=value` folders.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shared/codec/ordered.h"
#include "shared/model/batch.h"
#include "shared/model/catalog.h"
#include "tables/files/file_listing.h"

namespace sidekey {

struct PartitionValue {
  std::string name;
  std::optional<std::string> value;  // None for Hive's null partition.
};

// Below the table's folder; for a table of one file, that file's name; and for a file that lies
// elsewhere, its whole address.
std::string_view path_of(const Attachment& table, const ListedFile& file);
std::string_view folder_of(const Attachment& table, const ListedFile& file);

// The key that users see for a row: its file's path_of, and its number there from 1.
inline void append_attached_row_key(std::string& out, std::string_view path, uint64_t row) {
  append_with(out, ordered_bytes_max(path.size()) + ordered_word_bytes_max, [&](char* at) {
    return put_ordered_word(put_ordered_bytes(at, path), static_cast<int64_t>(row + 1));
  });
}

// Those of a relative folder, outermost first, with `%XX` decoded. Of two with one name, the outer
// counts.
std::vector<PartitionValue> partitions_of(std::string_view folder);

// As in Hive, a `%` that starts no escape stands for itself.
std::string unescape_path(std::string_view text);

// The one cell that the rows in `folder` have for a partition column. Nothing if the folder does
// not name that column, which its files may then have themselves. Refuses a value of another type.
std::optional<Column> partition_cell(std::string_view folder, const ColumnDef& column);

// Why a file cannot be read whose own cell is not the one that its folder gives it.
std::string describe_clash(const PartitionValue& partition, std::string_view own_cell);

// Whether the column is `_file`, and not one of that name in the files.
bool names_the_file(const Attachment& table, const ColumnDef& column);

}  // namespace sidekey
