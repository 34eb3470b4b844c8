// Reading users' files. Twins: load.capnp.
#pragma once

#include <functional>
#include <span>

#include "jobs/load/inference.h"
#include "jobs/load/load.h"
#include "shared/table/column.h"

namespace sidekey {

struct FileColumn {
  std::string name;
  std::optional<Type> type;  // Where the file states one.
  TypeEvidence evidence;
};

// A part of a file that one task can read alone.
struct FilePiece {
  uint64_t start = 0;  // A byte or a row group, as the format has it.
  uint64_t rows_before = 0;
  uint64_t rows = 0;
};

struct FileShape {
  std::vector<FileColumn> columns;
  std::vector<FilePiece> pieces;
  uint64_t bytes = 0;  // With the identity: as InputFile had them when it was inspected.
  std::string identity;
};

// Takes some rows, as one Column for each of the file's.
using ColumnsVisitor = std::function<void(std::span<const Column>)>;

class Source {
 public:
  virtual ~Source() = default;
  virtual FileShape inspect() = 0;
  // Reads the piece's rows, with each column in its type from `types`.
  virtual void read(const FilePiece& piece, std::span<const Type> types,
                    const ColumnsVisitor& visit) = 0;
};

enum class FileFormat : uint8_t { csv, columnar };

// Refuses a name whose ending is that of a format which cannot be loaded.
FileFormat format_of(const InputFile& file);

// `request`, `file` and `context` must outlive the source.
std::unique_ptr<Source> open_source(const LoadRequest& request, const InputFile& file,
                                    TaskContext& context);

// As in `row 12 of 'a.csv'`. `row` counts from 0, and the text counts as a spreadsheet would.
std::string describe_row(const InputFile& file, uint64_t row);

[[noreturn]] void refuse_cell(const InputFile& file, uint64_t row, std::string_view column,
                              std::string_view text, Type type);

}  // namespace sidekey
