// Small tables with a column of every type, awkward cells, and an index of every kind.
#pragma once

#include <cstdint>
#include <vector>

#include "shared/store/file_cache.h"
#include "tables/layered/table_reader.h"

namespace sidekey::fuzz {

constexpr uint32_t sample_rows = 24;
constexpr uint32_t sample_zone_rows = 4;

// They differ in their keys: numbered, one text, a text and a number, and HBase's with an open
// schema. Only the zone indexes have files.
const Table& sample_table(unsigned choice);
FileCache& sample_files();

// A column that the table lacks has no cells.
Batch sample_batch(const Table& table, const Selection& selection);
Rows all_sample_rows();
// What `make` gives for each column's full name and one of its values.
std::vector<std::string> for_each_column(
    const std::function<std::string(const std::string& name, const std::string& value)>& make);

// Gives `sink` the entries of a zone index's one part.
void write_sample_part(const Table& table, const IndexDef& index,
                       const std::function<void(std::string_view, std::string_view)>& sink);

inline bool same_cell(Cell a, Cell b) {
  return a.present == b.present && a.word == b.word && a.bytes == b.bytes;
}

inline bool holds(const KeyRange& range, std::string_view key) {
  return key >= range.start && !range.ends_before(key);
}

}  // namespace sidekey::fuzz
