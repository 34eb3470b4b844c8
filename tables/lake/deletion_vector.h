// The bitmap of one file's deleted rows, which Delta and Iceberg store in the same form.
#pragma once

#include <roaring/roaring.hh>

#include "tables/files/file_table.h"

namespace sidekey {

// A stored vector has its size before it, and a checksum after it.
constexpr size_t vector_frame_bytes = 8;

// Refuses a vector that is damaged, or does not have `rows` rows.
roaring::Roaring parse_deletion_vector(std::string_view bytes, uint64_t rows);
// Takes the frame off.
std::string_view checked_deletion_vector(std::string_view framed);

// From the part of a file that `stored` gives, frame and all.
DeletedRows read_deletion_vector(FileCache& files, const DeleteFile& stored);

// Refuses a position that a bitmap cannot hold.
uint32_t deletable_row(uint64_t position);

}  // namespace sidekey
