#include "cli/directory_locks.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/store/directory_store.h"

namespace sidekey {
namespace {

std::filesystem::path created(std::filesystem::path folder) {
  create_synced_directories(folder);
  return folder;
}

}  // namespace

DirectoryLocks::File::File(const std::filesystem::path& path, int flags)
    : descriptor_(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0)
    refuse("cannot open {}: {}", printable(path.string()), std::generic_category().message(errno));
}

DirectoryLocks::File::~File() { ::close(descriptor_); }

bool DirectoryLocks::File::try_lock() const {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK)
    refuse("cannot lock the data directory: {}", std::generic_category().message(errno));
  return false;
}

DirectoryLocks::DirectoryLocks(const std::filesystem::path& directory)
    : log_(created(directory / "log")),
      folder_(log_, O_PATH | O_DIRECTORY),
      holder_lock_(log_ / "holder.lock", O_RDWR | O_CREAT),
      tasks_lock_(log_ / "tasks.lock", O_RDWR | O_CREAT) {}

DirectoryLocks::~DirectoryLocks() {
  if (holds_) ::unlink(socket_path().c_str());
}

bool DirectoryLocks::try_to_hold() {
  if (holds_) return true;
  holds_ = holder_lock_.try_lock();
  // A holder that was killed has left its socket.
  if (holds_) ::unlink(socket_path().c_str());
  return holds_;
}

bool DirectoryLocks::try_to_run_tasks() { return tasks_lock_.try_lock(); }

std::string DirectoryLocks::socket_path() const {
  return fmt::format("/proc/self/fd/{}/socket", folder_.descriptor());
}

}  // namespace sidekey
