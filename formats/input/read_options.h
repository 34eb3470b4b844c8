#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "formats/input/quoting.h"
#include "shared/model/spelling.h"

namespace sidekey {

// Among ReadOptions::columns, the one that is the row key.
constexpr std::string_view hbase_row_key = "HBASE_ROW_KEY";

// As ReadOptions::encoding, it takes cells as they are, UTF-8 or not.
constexpr std::string_view bytes_encoding = "bytes";

// What becomes of rows that may or may not be data.
enum class RowChoice : uint8_t { unsaid, skip, keep };

// What a user has said about how to read the rows of some files.
struct ReadOptions {
  std::vector<std::string> null_texts;
  std::string delimiter;             // Empty to take it from the header.
  std::vector<std::string> columns;  // If set, the files have no header.
  bool binary = false;               // Typed cells are in Bytes.toBytes form.
  std::string encoding;              // Empty for UTF-8.
  uint64_t first_line = 0;           // 0 to find the header below any title.
  RowChoice empty_rows = RowChoice::unsaid;
  RowChoice totals = RowChoice::unsaid;
  bool keeps_rejects = false;
  bool ragged = false;  // Any row may end in more empty fields than the others.
  Quoting quoting = Quoting::unsaid;
  bool has_key_columns = false;  // Otherwise rows are numbered, and an empty one could be data.
};

// Whether the files are those of HBase's ImportTsv, which have no quoting.
inline bool is_import_tsv(const ReadOptions& options) {
  return std::ranges::contains(options.columns, hbase_row_key);
}

inline Quoting quoting_of(const ReadOptions& options) {
  return is_import_tsv(options) ? Quoting::none : options.quoting;
}

}  // namespace sidekey
