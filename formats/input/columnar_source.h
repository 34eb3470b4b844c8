// Parquet and ORC. Nested values become JSON text.
#pragma once

#include "formats/input/cell_reader.h"

namespace sidekey {

// Gives `row` the cells of one of the batch's rows, in the readers' types. Throws BadRow.
void take_cells(const Batch& batch, size_t at, std::span<const Type> stated,
                std::span<CellReader> readers, FileRow& row);

FileShape inspect_columnar(const FileTask& file);

// Returns how many rows it read. REQUIRES: a reader for each of the file's columns.
uint64_t read_columnar(const FileTask& file, const FilePiece& piece, std::span<CellReader> readers,
                       BadRows& bad_rows, const FileRowVisitor& visit);

}  // namespace sidekey
