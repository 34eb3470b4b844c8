// A query's pieces. Each names its files, so that later pages list nothing. Twins: files.capnp.
#pragma once

#include "shared/model/row_place.h"
#include "tables/files/file_listing.h"
#include "tables/row_set.h"

namespace sidekey {

struct FileRows {
  ListedFile file;
  std::vector<RowRange> rows;
};

// A TablePiece's detail.
struct FileScan {
  std::vector<FileRows> files;
};

// The RowPlaces in `listing` that are in `set`, and whose keys, as users see them, are in `keys`.
Candidates places_to_read(const Attachment& table, const FileListing& listing, const RowSet& set,
                          const KeyRange& keys);

std::vector<FileScan> cut_into_scans(FileCache& files, const FileListing& listing,
                                     const Candidates& wanted, uint32_t threads);

}  // namespace sidekey
