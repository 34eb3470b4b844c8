// One stored Parquet value as a cell.
#pragma once

#include <parquet/schema.h>

#include "formats/columnar/meaning.h"

namespace sidekey {

class ParquetValues {
 public:
  // Both must outlive it.
  ParquetValues(const parquet::ColumnDescriptor& column, const Meaning& meaning);

  [[nodiscard]] const Meaning& meaning() const { return meaning_; }
  [[nodiscard]] parquet::Type::type physical() const { return physical_; }
  // Whether an INT32 or INT64, taken as signed, is the cell's word.
  [[nodiscard]] bool keeps_words() const { return meaning_.keeps_words() && !is_unsigned_; }

  // `stored` is a number's little-endian bytes, or a byte array's own. The cell lasts as long as
  // they do, and until the next call. Refuses a value that the column's type does not have.
  Cell cell(std::string_view stored);
  // For a value inside a nested one.
  std::string json(std::string_view stored);
  // REQUIRES: a column of integers, or INT96, whose integer is its nanoseconds.
  [[nodiscard]] Wide integer(std::string_view stored) const;

 private:
  Cell cell_of_array(std::string_view bytes);

  const Meaning& meaning_;
  parquet::Type::type physical_;
  bool is_unsigned_;
  std::string scratch_;
};

}  // namespace sidekey
