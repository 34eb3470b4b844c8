#include "shared/source/sources.h"

#include <filesystem>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/store/s3/settings.h"

namespace sidekey {

std::unique_ptr<Store> Sources::open_folder(const std::string& uri) {
  refuse("{} is no folder that this process may keep files in", quote(uri));
}

std::string outside_uri(std::string_view typed) {
  if (is_s3(typed)) return S3Path::parse(typed).uri();
  constexpr std::string_view file_scheme = "file://";
  if (typed.starts_with(file_scheme))
    typed.remove_prefix(file_scheme.size());
  else if (typed.contains("://"))
    refuse("{} is neither a path nor an s3:// address", quote(typed));
  if (typed.empty() || typed.contains('\0')) refuse("{} is not a path", quote(typed));
  // `..` stays, since what it means after a symbolic link is for the file system to say.
  std::filesystem::path path;
  for (const auto& part : std::filesystem::absolute(typed))
    if (!part.empty() && part != ".") path /= part;
  return path;
}

void fail_changed(const OutsideFile& file) {
  throw Error(ErrorKind::unavailable,
              fmt::format("{} has changed or is gone since it was listed", printable(file.uri)),
              file.uri);
}

}  // namespace sidekey
