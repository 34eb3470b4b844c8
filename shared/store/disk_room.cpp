#include "shared/store/disk_room.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "shared/model/limits.h"

namespace sidekey {
namespace {

namespace fs = std::filesystem;

// The headroom is larger than the log's reserve and the store's together, so that releasing them
// gives no room to data files.
constexpr uint64_t reserves_in_headroom = 4;

// All zero if the file system does not say.
fs::space_info space_at(const fs::path& path) {
  std::error_code unknown;
  const fs::space_info space = fs::space(path, unknown);
  return unknown ? fs::space_info() : space;
}

uint64_t headroom(const fs::space_info& space) {
  return std::min<uint64_t>(8 * mebibyte, space.capacity / 16);
}

}  // namespace

bool has_room_for(const fs::path& path, uint64_t bytes) {
  const fs::space_info space = space_at(path);
  return space.capacity == 0 || space.available >= headroom(space) + bytes;
}

bool can_write(const fs::path& directory, uint64_t bytes) {
  const fs::path probe = directory / "probe";
  const bool written =
      static_cast<bool>(std::ofstream(probe) << std::string(bytes, '\0') << std::flush);
  ::unlink(probe.c_str());
  return written;
}

void Reserve::refill() {
  if (struct stat status{}; ::stat(file_.c_str(), &status) == 0 && status.st_blocks > 0) return;
  const uint64_t bytes = headroom(space_at(file_.parent_path())) / reserves_in_headroom;
  if (!has_room_for(file_.parent_path(), bytes)) return;
  const int fd = ::open(file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (fd < 0) return;
  ::fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(bytes));
  ::close(fd);
}

bool Reserve::release() { return ::unlink(file_.c_str()) == 0; }

}  // namespace sidekey
