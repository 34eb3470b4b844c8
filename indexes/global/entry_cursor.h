#pragma once

#include "shared/model/catalog.h"
#include "shared/store/sst.h"

namespace sidekey {

// Walks the entries of a global index's files, in key order.
class EntryCursor {
 public:
  // `files` must outlive it.
  EntryCursor(Store& store, const std::vector<DataFile>& files) : store_(store), files_(files) {}

  // These return whether the cursor stands on an entry of the range.
  bool seek(const KeyRange& range);
  bool next() { return settle(sst_->next()); }

  [[nodiscard]] std::string_view key() const { return sst_->key(); }
  [[nodiscard]] std::string_view value() const { return sst_->value(); }

 private:
  bool seek_in(size_t file);
  bool settle(bool on_entry);

  Store& store_;
  const std::vector<DataFile>& files_;
  KeyRange range_;
  size_t file_ = 0;
  std::unique_ptr<SstReader> sst_;
};

}  // namespace sidekey
