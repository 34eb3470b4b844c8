// Reading the files in which a table keeps its log and its deletes.
#pragma once

#include "formats/columnar/stripe_scan.h"
#include "shared/base/text.h"
#include "shared/source/sources.h"

namespace sidekey {

// These two refuse a file that is missing. The second goes by the file's real size, since a log may
// have that wrong.
std::string read_logged_file(Sources& sources, const std::string& uri);
std::unique_ptr<ColumnarFile> open_logged_file(Sources& sources, const std::string& uri);

// Gives `visit` each batch of those columns, with the position of its first row and their number.
void scan_whole_file(ColumnarFile& file, std::vector<WantedColumn> columns,
                     const std::function<void(const Batch&, uint64_t first, size_t rows)>& visit);

// Runs `parse`, and names the file in whatever that refuses. Bytes that end early are the fault of
// the file, and not of sidekey's store.
template <class Parse>
auto parsing(const std::string& uri, Parse parse) {
  try {
    return parse();
  } catch (const Error& error) {
    const bool is_bad = error.kind() == ErrorKind::invalid || error.kind() == ErrorKind::corrupt;
    if (!is_bad || std::string_view(error.what()).starts_with("cannot read")) throw;
    refuse("cannot read '{}': {}", printable(uri),
           error.kind() == ErrorKind::corrupt ? "it is damaged or cut short" : error.what());
  }
}

}  // namespace sidekey
