#include "coordinator/log/progress_mark.h"

#include <unistd.h>

#include <array>
#include <tuple>

#include "shared/store/directory_store.h"

namespace sidekey {
namespace {

// The slot, and the same with every bit turned over.
using Stored = std::array<uint64_t, 2>;

}  // namespace

ProgressMark::ProgressMark(const std::filesystem::path& file) : file_(open_or_create(file)) {}

uint64_t ProgressMark::slot() const {
  Stored stored{};
  const bool is_whole = ::pread(file_.get(), stored.data(), sizeof stored, 0) == sizeof stored;
  return is_whole && stored[0] == ~stored[1] ? stored[0] : 0;
}

void ProgressMark::set(uint64_t slot) {
  const Stored stored{slot, ~slot};
  // On a full disk the write may fail. The mark then lags behind the log, which is allowed.
  std::ignore = ::pwrite(file_.get(), stored.data(), sizeof stored, 0);
}

}  // namespace sidekey
