#include "shared/model/row_place.h"

#include <algorithm>

namespace sidekey {

RowRange rows_in_file(const KeyRange& range, uint32_t file) {
  RowRange rows;
  if (const RowPlace start = RowPlace::of(range.start); start.file == file) rows.first = start.row;
  if (const RowPlace end = RowPlace::of(range.end); !range.end.empty() && end.file == file)
    rows.end = end.row;
  return rows;
}

std::pair<uint32_t, uint32_t> files_in_range(const KeyRange& range, size_t listed) {
  const RowPlace end = RowPlace::of(range.end);
  return {RowPlace::of(range.start).file,
          range.end.empty() ? listed : std::min<size_t>(listed, end.file + (end.row == 0 ? 0 : 1))};
}

}  // namespace sidekey
