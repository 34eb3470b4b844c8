#include "query/coverage.h"

#include <algorithm>

#include "shared/attached/attached_reader.h"
#include "shared/attached/file_listing.h"
#include "shared/attached/partitions.h"

namespace sidekey {

Coverage find_coverage(FileCache& files, const Table& table, bool count_rows) {
  Coverage coverage;
  if (!table.attached || table.indexes.empty()) return coverage;
  const FileListing now = list_attached(files.sources(), table.attached->uri);
  for (const Index& index : built_indexes(table, {})) {
    IndexCoverage& behind = coverage.indexes[index.def.name];
    const std::vector<SegmentFiles> matched = match_segments(files, index, now);
    for (size_t i = 0; i < matched.size(); ++i)
      behind.files_behind += std::ranges::count(matched[i].now_at, SegmentFiles::gone) -
                             index.data.segments[i].left_out.size();
    for (const uint32_t position : uncovered_files(matched, now)) {
      if (!is_chosen(index.def.partitions, *table.attached, now.files[position])) continue;
      ++behind.files_behind;
      if (count_rows) behind.rows_behind += open_attached(files, now.files[position])->rows();
    }
  }
  return coverage;
}

}  // namespace sidekey
