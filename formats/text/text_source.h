// CSV, TSV, JSON Lines and JSON arrays.
#pragma once

#include "formats/input/cell_reader.h"
#include "shared/model/limits.h"

namespace sidekey {

constexpr uint64_t text_piece_bytes = 32 * mebibyte;
constexpr uint64_t file_end = ~uint64_t{0};

// Reads the header, and the rest too unless several tasks can share that.
FileShape survey_text(FileTask file);

// A guessed range is never refused, since its rows may be the inside of a cell. It gives a shape
// that starts at `file_end` instead.
FileShape inspect_text(const FileTask& file, const TextRange& range);

// Returns how many rows it read. REQUIRES: a reader for each of the file's columns.
uint64_t read_text(const FileTask& file, const FilePiece& piece, std::span<CellReader> readers,
                   BadRows& bad_rows, const FileRowVisitor& visit);

}  // namespace sidekey
