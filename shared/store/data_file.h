#pragma once

#include <functional>

#include "shared/codec/checksum.h"
#include "shared/model/catalog.h"
#include "shared/store/store.h"

namespace sidekey {

// Writes a file, and works out the size and checksum that the log records for it.
class DataFileWriter {
 public:
  DataFileWriter(FileSink& store, std::string name, Durability durability)
      : file_(store.create(name, durability)), written_{.name = std::move(name)} {}

  void append(std::string_view bytes) {
    file_->append(bytes);
    checksum_.add(bytes);
    written_.bytes += bytes.size();
  }

  [[nodiscard]] uint64_t size() const { return written_.bytes; }

  DataFile finish() {
    file_->finish();
    written_.checksum = checksum_.value();
    return written_;
  }

 private:
  std::unique_ptr<WritableFile> file_;
  RunningChecksum checksum_;
  DataFile written_;
};

// Throws unless the file has the size that was recorded for it.
std::unique_ptr<ReadableFile> open_data_file(Store& store, const DataFile& file);

// Gives `take` all of `opened`, a piece at a time. Then throws unless those were, byte for byte,
// what was written as `file`.
void read_checked(const ReadableFile& opened, const DataFile& file,
                  const std::function<void(std::string_view)>& take);

}  // namespace sidekey
