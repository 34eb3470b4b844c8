#pragma once

#include <functional>

#include "shared/model/catalog.h"
#include "shared/model/value.h"

namespace sidekey {

// A cell for each of the result's columns; with ResultShape::cells, a time for each too.
struct ResultRow {
  std::vector<Cell> cells;
  std::vector<int64_t> times_ms;
};
// Reads the rows that a PageWriter wrote.
class PageReader {
 public:
  // Both must outlive it.
  PageReader(const Schema& result, std::string_view rows);

  // Valid until the next call. Null after the last row.
  const ResultRow* next();

 private:
  const Schema& result_;
  std::string_view unread_;
  size_t key_position_;  // Past the columns if the row key is not among them.
  ResultRow row_;
  std::string key_text_;
};

}  // namespace sidekey
