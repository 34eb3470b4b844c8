// What tasks find out about users' files. Twins: jobs/load/load.capnp.
#pragma once

#include <span>

#include "formats/input/input_file.h"
#include "formats/input/read_options.h"
#include "formats/input/spelling_evidence.h"

namespace sidekey {

// Of a text file; all but `start` only if it is delimited.
struct TextLayout {
  uint8_t delimiter = 0;
  bool padded = false;       // Spaces follow each delimiter.
  uint32_t width = 0;        // The header's fields.
  uint32_t named_width = 0;  // Those up to the last that has a name.
  uint64_t start = 0;        // The byte after the header.
  // The usual row's fields. A row with more may have a delimiter in a cell, even if the fields
  // that this pushes out are empty.
  uint32_t row_width = 0;
  bool quoted_header = false;  // Every name is in quotes.
  bool all_quoted = false;     // So is every field, and `""` is then a missing cell.
};

// One of the request's files, or one in a folder of the request's that only workers can see.
struct FoundFile {
  uint32_t operand = 0;
  // From `name` to `identity`, the fields mean what InputFile's do.
  std::string name;
  std::string uri;
  std::string folder;
  uint64_t bytes = 0;
  std::string identity;
  FileFormat format = FileFormat::csv;
  TextLayout layout;
  std::string part;  // For FileFormat::table_part: which rows it stands for.
};

struct FoundFiles {
  std::vector<FoundFile> files;
};

// A part of a file that one task can read alone.
struct FilePiece {
  uint64_t start = 0;  // A byte or a row group, as the format has it.
  uint64_t rows_before = 0;
  uint64_t rows = 0;  // Bad ones too.
  uint64_t lines_before = 0;
};

// Of a file, or of its bytes from `start` to `end`. Rows and lines count from `start`.
struct FileShape {
  std::vector<FileColumn> columns;
  std::vector<FilePiece> pieces;
  FoundFile file;
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t lines = 0;  // Where a format has none, its rows.
  bool whole = false;  // The file ends at `end`.
  std::vector<std::string> notes;

  [[nodiscard]] uint64_t rows() const {
    return pieces.empty() ? 0 : pieces.back().rows_before + pieces.back().rows;
  }
};

// The rows of a text file that start from `start` to before `end`.
struct TextRange {
  uint32_t position = 0;  // Of the file, among the load's.
  FoundFile file;
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t lines_before = 0;
  // Then it starts at the first line from `start` on, which may lie inside quotes, and its lines
  // are yet to be numbered.
  bool guessed = false;
};

// What a task needs to read one file.
struct FileTask {
  ReadOptions options;
  InputFile input;
  FileFormat format;
  TextLayout layout;
  TaskContext& context;
};

// As in `line 12 of 'a.csv'`, `row 11 of 'a.parquet'` and `element 3 of 'a.json'`.
std::string describe_line(std::string_view file, FileFormat format, uint64_t line);

}  // namespace sidekey
