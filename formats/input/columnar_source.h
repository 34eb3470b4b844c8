// Parquet and ORC. Nested values become JSON text.
#pragma once

#include "formats/input/cell_reader.h"

namespace sidekey {

FileShape inspect_columnar(const FileTask& file);

// Returns how many rows it read. REQUIRES: a reader for each of the file's columns.
uint64_t read_columnar(const FileTask& file, const FilePiece& piece, std::span<CellReader> readers,
                       BadRows& bad_rows, const FileRowVisitor& visit);

}  // namespace sidekey
