#pragma once

#include "client/client.h"
#include "shared/store/store.h"

namespace sidekey {

// Where an export's files go. What is not finished is taken back, as far as that is safe.
class ExportFolder {
 public:
  virtual ~ExportFolder() = default;

  // One of the table's files, as it lies. The client must hold the table at its revision.
  virtual void copy(Client& client, const Table& table, const DataFile& file,
                    const std::string& name) = 0;
  virtual std::unique_ptr<WritableFile> create(Client& client, const std::string& name) = 0;
  // Returns each file's place and size.
  virtual std::map<std::string, uint64_t> finish(Client& client, const Table& table) = 0;
};

// The workers write to an s3:// address. Any other is a directory of this machine, and is refused
// at once if something is in it.
std::unique_ptr<ExportFolder> open_export_folder(const std::string& typed);

}  // namespace sidekey
