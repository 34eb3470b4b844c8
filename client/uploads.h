#pragma once

#include "client/client.h"
#include "shared/store/store.h"

namespace sidekey {

// A file whose bytes go through the master to the store, for a job to read. Each piece is added to
// `parts`, which must outlive it.
std::unique_ptr<WritableFile> upload_file(Client& client, std::vector<DataFile>& parts);

}  // namespace sidekey
