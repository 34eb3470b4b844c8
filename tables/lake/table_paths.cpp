#include "tables/lake/table_paths.h"

#include <algorithm>
#include <ranges>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/store/s3/settings.h"

namespace sidekey {
namespace {

struct Location {
  std::string_view scheme;
  std::string_view host;  // Or bucket.
  std::string_view path;

  static Location of(std::string_view text) {
    const size_t colon = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.");
    if (colon == std::string_view::npos || !text.substr(colon).starts_with(":/"))
      return {.path = text};
    Location location{.scheme = text.substr(0, colon), .path = text.substr(colon + 1)};
    if (location.path.starts_with("//")) {
      location.host = location.path.substr(2, location.path.find('/', 2) - 2);
      location.path.remove_prefix(2 + location.host.size());
    }
    return location;
  }

  [[nodiscard]] std::string uri() const {
    if (scheme.empty() || scheme == "file") return std::string(path);
    // Hadoop has had three names for S3.
    return fmt::format("{}://{}{}", scheme == "s3a" || scheme == "s3n" ? "s3" : scheme, host, path);
  }
};

bool lies_under(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && path.substr(folder.size()).starts_with('/');
}

void require_readable(std::string_view uri) {
  if (!is_s3(uri) && !uri.starts_with('/'))
    refuse("the table names {}, which is neither a local path nor on S3", quote(uri));
  const auto leaves_its_folder = [](const auto step) { return std::string_view(step) == ".."; };
  if (uri.contains('\0') || std::ranges::any_of(std::views::split(uri, '/'), leaves_its_folder))
    refuse("the table names {}, which has a step of `..` or a zero byte", quote(uri));
}

}  // namespace

std::string TablePaths::place_of(std::string_view path) const {
  const Location file = Location::of(path);
  Location table = Location::of(recorded);
  while (table.path.ends_with('/')) table.path.remove_suffix(1);
  // One table's files may spell its location with and without a scheme and a host.
  const bool is_on_same_host = file.host == table.host || file.host.empty() || table.host.empty();
  if (!recorded.empty() && is_on_same_host && lies_under(file.path, table.path))
    return root + std::string(file.path.substr(table.path.size()));
  if (file.scheme.empty() && !path.starts_with('/')) return fmt::format("{}/{}", root, path);
  return file.uri();
}

std::string TablePaths::admit(Sources& sources, std::string_view path) const {
  std::string uri = place_of(path);
  const bool is_inside = lies_under(uri, root);
  // The user's own part of the path may have `..` in it.
  require_readable(is_inside ? std::string_view(uri).substr(root.size()) : uri);
  if (!is_inside) sources.require_in_a_source(uri);
  return uri;
}

std::string uri_of_location(std::string_view location) {
  const std::string uri = Location::of(location).uri();
  require_readable(uri);
  return outside_uri(uri);
}

}  // namespace sidekey
