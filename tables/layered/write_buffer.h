#pragma once

#include <map>

#include "tables/layered/layer_writer.h"

namespace sidekey {

// Puts and deletes in memory, on their way to becoming one layer. Later ones win.
class WriteBuffer {
 public:
  // The position by which change_row() knows the column.
  uint32_t column_position(const ColumnDef& column);

  // First hides the families of `deleted`, then writes `cells`, of which missing ones are deletes.
  void change_row(std::string_view key, RowMarks deleted, std::span<const RowCell> cells,
                  std::span<const Family> families);

  // The layer as one file, with the bytes in its `content`. The version is left unset.
  [[nodiscard]] Layer encode(const std::string& file_name) const;

 private:
  struct OwnedCell {
    uint32_t column;
    bool present;
    int64_t word;
    std::string bytes;
    int64_t time_ms;
  };
  struct Row {
    RowMarks deleted = 0;
    std::vector<OwnedCell> cells;
  };

  std::vector<ColumnDef> columns_;
  std::map<std::string, uint32_t> positions_;
  std::map<std::string, Row, std::less<>> rows_;
};

}  // namespace sidekey
