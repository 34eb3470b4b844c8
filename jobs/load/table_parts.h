// A load from a table that has a log of its own. One version of it is cut into parts, and each part
// then stands where a file would.
#pragma once

#include "formats/input/cell_reader.h"
#include "shared/model/job.h"

namespace sidekey {

// A FoundFile's `part`. Twin: load.capnp.
struct TablePart {
  DataFile attachment;  // It holds the table's Attachment.
  DataFile listing;
  KeyRange range;
};

// The summary is the FoundFiles. Nothing if `input` is of plain files.
std::optional<TaskResult> list_table_parts(const InputFile& input, uint32_t operand,
                                           TaskContext& context);

// Its one piece counts the rows that are not deleted.
FileShape survey_table_part(FoundFile found, TaskContext& context);

// As read_columnar.
uint64_t read_table_part(const FoundFile& found, TaskContext& context,
                         std::span<CellReader> readers, BadRows& bad_rows,
                         const FileRowVisitor& visit);

}  // namespace sidekey
