#pragma once

#include "formats/text/text_buffer.h"

namespace sidekey {

// Finds a delimited file's delimiter and header, and leaves `text` after the header. Fills in the
// shape's layout, the names of its columns, and its notes. Refuses what could be read in two ways.
void read_csv_header(const FileTask& file, TextBuffer& text, FileShape& shape);

}  // namespace sidekey
