// Cutting an attached table's files into pieces of work.
#pragma once

#include "formats/columnar/stripe_scan.h"
#include "tables/candidates.h"
#include "tables/files/file_listing.h"

namespace sidekey {

// The rows of the files at these positions of a listing.
Candidates whole_files(std::span<const uint32_t> positions);

struct PieceSizes {
  uint64_t count = 1;  // To aim for.
  uint64_t bytes_min = 0;
};

// Cuts between files, and between the stripes of a large one, so that the rows of `wanted` are
// shared about evenly. The pieces ascend, and together hold every RowPlace.
std::vector<KeyRange> cut_files(FileCache& files, const FileListing& listing,
                                std::span<const KeyRange> wanted, PieceSizes sizes);

}  // namespace sidekey
