#include "shared/store/mapped_bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace sidekey {

std::shared_ptr<const char> map_copy(std::string_view bytes,
                                     const std::filesystem::path& directory) {
  const auto folder = directory.empty() ? std::filesystem::temp_directory_path() : directory;
  std::string name = folder / "sidekey-index-XXXXXX";
  const int file = ::mkostemp(name.data(), O_CLOEXEC);
  int problem = file < 0 ? errno : 0;
  void* place = MAP_FAILED;
  if (file >= 0) {
    ::unlink(name.c_str());
    // With its room reserved, a full disk is an error here and not a signal later.
    problem = ::posix_fallocate(file, 0, std::ssize(bytes));
    if (problem == 0)
      place = ::mmap(nullptr, bytes.size(), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (problem == 0 && place == MAP_FAILED) problem = errno;
    ::close(file);
  }
  if (problem != 0)
    fail(ErrorKind::unavailable, "cannot map an index in the scratch directory {}: {}",
         quote(folder.string()), std::strerror(problem));
  std::memcpy(place, bytes.data(), bytes.size());
  return {static_cast<char*>(place),
          [size = bytes.size()](char* mapped) { ::munmap(mapped, size); }};
}

}  // namespace sidekey
