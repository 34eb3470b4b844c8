// Typed Parquet and ORC files, through Arrow's and ORC's own writers.
#pragma once

#include <cstdint>

#include "test/support/parquet.h"

namespace sidekey::test {

enum class LakeFormat : uint8_t { parquet, orc };

struct FileLayout {
  LakeFormat format = LakeFormat::parquet;
  size_t stripe_rows = 1024;  // ORC keeps to it only with a text in each stripe.
  size_t bytes = 0;           // If set, the footer is padded until the file has this size.
};

// A column's type is binary, int16, int32, int64, float or double. It makes the file's folders, and
// overwrites a file in place. Returns `path`.
std::string write_lake_file(const std::string& path, const std::vector<TextColumn>& columns,
                            const FileLayout& layout = {});

// `count` cells, each made from its row's number.
template <class Make>
TextColumn column_of(const std::string& name, const std::string& type, size_t count, Make make) {
  TextColumn column{.name = name, .type = type};
  for (size_t row = 0; row < count; ++row) {
    if constexpr (std::is_arithmetic_v<decltype(make(row))>)
      column.cells.emplace_back(std::to_string(make(row)));
    else
      column.cells.emplace_back(make(row));
  }
  return column;
}

}  // namespace sidekey::test
