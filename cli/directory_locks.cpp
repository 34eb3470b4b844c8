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

Descriptor open_or_refuse(const std::filesystem::path& path, int flags) {
  Descriptor opened(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (opened.get() < 0)
    refuse("cannot open {}: {}", printable(path.string()), std::generic_category().message(errno));
  return opened;
}

bool try_lock(const Descriptor& file) {
  if (::flock(file.get(), LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK)
    refuse("cannot lock the data directory: {}", std::generic_category().message(errno));
  return false;
}

}  // namespace

DirectoryLocks::DirectoryLocks(const std::filesystem::path& directory)
    : log_(created(directory / "log")),
      folder_(open_or_refuse(log_, O_PATH | O_DIRECTORY)),
      holder_lock_(open_or_refuse(log_ / "holder.lock", O_RDWR | O_CREAT)),
      tasks_lock_(open_or_refuse(log_ / "tasks.lock", O_RDWR | O_CREAT)) {}

DirectoryLocks::~DirectoryLocks() {
  if (holds_) ::unlink(socket_path().c_str());
}

bool DirectoryLocks::try_to_hold() {
  if (holds_) return true;
  holds_ = try_lock(holder_lock_);
  // A holder that was killed has left its socket.
  if (holds_) ::unlink(socket_path().c_str());
  return holds_;
}

bool DirectoryLocks::try_to_run_tasks() { return try_lock(tasks_lock_); }

std::string DirectoryLocks::socket_path() const {
  return fmt::format("/proc/self/fd/{}/socket", folder_.get());
}

}  // namespace sidekey
