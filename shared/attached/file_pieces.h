// Cutting an attached table's files into pieces of work.
#pragma once

#include "shared/attached/file_listing.h"
#include "shared/columnar/stripe_scan.h"

namespace sidekey {

// The rows that `range`, of RowPlaces, has in one file.
RowRange rows_in_file(const KeyRange& range, uint32_t file);
// The files that it touches, from the first to before the second.
std::pair<uint32_t, uint32_t> files_in_range(const KeyRange& range, size_t listed);

struct PieceSizes {
  uint64_t count = 1;  // To aim for.
  uint64_t bytes_min = 0;
};

// Cuts between files, and between the stripes of a large one, so that the rows of `wanted` are
// shared about evenly. The pieces ascend, and together hold every RowPlace.
std::vector<KeyRange> cut_files(FileCache& files, const FileListing& listing,
                                std::span<const KeyRange> wanted, PieceSizes sizes);

}  // namespace sidekey
