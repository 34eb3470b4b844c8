#include "server/directory_locks.h"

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

Descriptor open_folder(const std::filesystem::path& path) {
  Descriptor opened(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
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
      folder_(open_folder(log_)),
      holder_lock_(open_or_create(log_ / "holder.lock")),
      tasks_lock_(open_or_create(log_ / "tasks.lock")) {}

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
