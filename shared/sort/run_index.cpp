#include "shared/sort/run_index.h"

#include "shared/codec/bytes.h"

namespace sidekey {

RunIndex WrittenRun::index(size_t step) const {
  RunIndex index{.block_bytes_max = block_bytes_max};
  for (size_t i = 0; i < marks.size(); ++i) {
    if (i % step != 0 && i + 1 < marks.size()) continue;
    append_sized(index.marks, marks[i].key);
    append_varint(index.marks, marks[i].offset);
  }
  return index;
}

RunSlice slice_of(const DataFile& run, const RunIndex& index, const KeyRange& range) {
  uint64_t start = 0;
  uint64_t end = run.bytes;
  for (ByteReader marks(index.marks); !marks.empty();) {
    const std::string_view key = marks.sized();
    const uint64_t offset = marks.varint();
    if (key <= range.start) {
      start = offset;
    } else if (range.ends_before(key)) {
      end = offset;
      break;
    }
  }
  return {.name = run.name,
          .offset = start,
          .bytes = end - start,
          .block_bytes_max = index.block_bytes_max};
}

}  // namespace sidekey
