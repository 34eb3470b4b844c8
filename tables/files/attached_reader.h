#pragma once

#include "formats/columnar/stripe_scan.h"
#include "shared/model/row_place.h"
#include "tables/files/file_table.h"

namespace sidekey {

std::unique_ptr<ColumnarFile> open_attached(FileCache& files, const ListedFile& file);

// Whether the error says that the file is no longer as it was listed.
inline bool says_changed(const Error& error, const ListedFile& file) {
  return error.subject() == file.uri;
}

// Reads an attached table's files as batches whose keys are RowPlaces.
class AttachedReader {
 public:
  // `table`, and what `hints` point to, must outlive it.
  AttachedReader(const FileTable& table, const Selection& selection, ScanHints hints = {});

  // `position` is the file's in its listing. It passes over the `deleted` rows, if any are given.
  // Returns whether it got to the end.
  bool scan(ColumnarFile& opened, const ListedFile& file, uint32_t position,
            std::span<const RowRange> ranges, const DeletedRows& deleted,
            const PlacedVisitor& visit);

  [[nodiscard]] const ScanCounts& counts() const { return counts_; }

 private:
  void fill_rest(Batch& batch, size_t rows) const;

  const FileTable& table_;
  std::vector<ColumnDef> columns_;  // The selection's, then by name the others of its families.
  size_t positioned_;
  bool has_rest_;
  ScanHints hints_;
  ScanCounts counts_;
  std::vector<uint32_t> live_rows_;
};

}  // namespace sidekey
