#pragma once

#include <span>
#include <vector>

#include "shared/codec/key_value.h"
#include "shared/sort/merger.h"

namespace sidekey {

// Takes entries from a merge a few at a time. A loop that does one thing to each of them runs much
// faster than one that merges, checksums and writes each entry in turn.
class EntryBatches {
 public:
  explicit EntryBatches(Merger entries)
      : entries_(std::move(entries)), has_more_(entries_.next()) {}

  // Empty at the end. They lie one after another, are padded (bytes.h), and valid until the next
  // call.
  std::span<const KeyValue> next();

 private:
  Merger entries_;
  bool has_more_;
  std::string bytes_;
  std::vector<KeyValue> batch_;
};

}  // namespace sidekey
