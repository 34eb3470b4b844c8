// Parquet's own checksums leave out the pages' headers, where one changed byte can make a reader
// decode other values. So a table index's footer also has a checksum for each block before it.
#pragma once

#include <memory>
#include <string>

#include "formats/columnar/columnar_file.h"

namespace sidekey {

// Where they stand among the footer's keys and values.
inline const std::string block_checksums_key = "sidekey.checksums";

class BlockChecksums {
 public:
  void add(std::string_view bytes);
  // As text, which is all that a footer's values may be.
  std::string finish();

 private:
  std::string open_block_;
  std::string text_;
};

// Fails a read of `file` that touches a changed block of its first `checked_bytes`, and any read
// past those. `checksums` must outlive it.
std::unique_ptr<ReadableFile> with_checked_blocks(std::unique_ptr<ReadableFile> file,
                                                  uint64_t checked_bytes,
                                                  std::string_view checksums, FileLabel label);

}  // namespace sidekey
