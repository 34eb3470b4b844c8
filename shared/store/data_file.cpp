#include "shared/store/data_file.h"

#include "shared/base/error.h"

namespace sidekey {

std::unique_ptr<ReadableFile> open_data_file(Store& store, const DataFile& file) {
  auto opened = store.open(file.name);
  if (opened->size() != file.bytes)
    fail_damaged(file.name,
                 fmt::format("it has {} bytes, and {} were written", opened->size(), file.bytes));
  return opened;
}

}  // namespace sidekey
