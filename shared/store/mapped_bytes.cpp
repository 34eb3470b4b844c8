#include "shared/store/mapped_bytes.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/store/nameless_file.h"

namespace sidekey {

std::shared_ptr<const char> map_copy(std::string_view bytes,
                                     const std::filesystem::path& directory) {
  const auto folder = directory.empty() ? std::filesystem::temp_directory_path() : directory;
  const Descriptor file = open_nameless_file(folder);
  // With its room reserved, a full disk is an error here and not a signal later.
  int problem = file.get() < 0 ? errno : ::posix_fallocate(file.get(), 0, std::ssize(bytes));
  void* place = MAP_FAILED;
  if (problem == 0)
    place = ::mmap(nullptr, bytes.size(), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (problem == 0 && place == MAP_FAILED) problem = errno;
  if (problem != 0)
    fail(ErrorKind::unavailable, "cannot map an index in the scratch directory {}: {}",
         quote(folder.string()), std::strerror(problem));
  std::memcpy(place, bytes.data(), bytes.size());
  return {static_cast<char*>(place),
          [size = bytes.size()](char* mapped) { ::munmap(mapped, size); }};
}

}  // namespace sidekey
