#include "indexes/zones/zone_kind.h"

#include <fmt/ranges.h>

#include "indexes/zones/zone_part.h"
#include "shared/base/text.h"

namespace sidekey {

bool ZoneKind::preload(FileCache& files, const Index& index) const {
  ObjectCache& cache = maps_summaries(index.def) ? files.mapped_objects() : files.objects();
  for (const Segment& segment : index.data.segments) {
    for (const DataFile& file : segment.files) {
      // What queries have asked for is not pushed out for what they might.
      if (!cache.has_room(file.bytes)) return false;
      ZonePart part(files, index.def, file);
      preload_part(part);
    }
  }
  return true;
}

std::vector<uint64_t> ZoneKind::partition_sizes(const Index& index) const {
  std::vector<uint64_t> sizes;
  for (const Segment& segment : index.data.segments)
    for (const DataFile& file : segment.files) sizes.push_back(file.rows);
  return sizes;
}

const ZoneKind& zone_kind(std::string_view name) {
  const ZoneKind* kind = index_kind(name).as_zones();
  if (kind == nullptr) refuse("a {} index has no zones", name);
  return *kind;
}

std::vector<std::string> zone_kind_names() {
  std::vector<std::string> names;
  for (const auto& [name, kind] : index_kinds())
    if (kind->as_zones() != nullptr) names.emplace_back(name);
  return names;
}

std::string listed_zone_kinds() {
  std::vector<std::string> names = zone_kind_names();
  for (std::string& name : names) name = in_capitals(name);
  return fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

}  // namespace sidekey
