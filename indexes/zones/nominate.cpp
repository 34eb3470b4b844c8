#include "indexes/zones/nominate.h"

#include <algorithm>

#include "indexes/zones/properties.h"
#include "indexes/zones/zone_part.h"
#include "shared/attached/file_pieces.h"
#include "shared/attached/row_place.h"

namespace sidekey {
namespace {

// A partition's zone may span files, which a later listing need not have side by side.
void add_zone(const Zone& zone, const ZoneMatch& match, const SegmentFiles& segment,
              Candidates& found) {
  const RowPlace first = RowPlace::of(zone.first_key);
  const RowPlace last = RowPlace::of(zone.last_key);
  for (uint32_t file = first.file; file <= last.file; ++file) {
    const uint32_t now = segment.now_at.at(file);
    if (now == SegmentFiles::gone) continue;
    const RowPlace start{.file = now, .row = file == first.file ? first.row : 0};
    const RowPlace end =
        file == last.file ? RowPlace{.file = now, .row = last.row + 1} : RowPlace{.file = now + 1};
    found.push_back({.range = {.start = start.key(), .end = end.key()},
                     .rows = first.file == last.file ? match.rows : nullptr});
  }
}

}  // namespace

Candidates nominate_zones(FileCache& files, const Index& index, const ZoneSearch& search,
                          const KeyRange& range) {
  Candidates found;
  for (const Segment& segment : index.data.segments) {
    for (size_t number = file_holding(segment.files, range.start);
         number < segment.files.size() && !range.ends_before(segment.files[number].first_key);
         ++number) {
      ZonePart part(files, index.def, segment.files[number]);
      for (ZoneMatch& match : search(part)) {
        const Zone& zone = part.zones()[match.zone];
        if (zone.last_key >= range.start && !range.ends_before(zone.first_key))
          found.push_back({.range = {.start = zone.first_key, .end = key_after(zone.last_key)},
                           .rows = std::move(match.rows),
                           .numbering = zone.keys_checksum});
      }
    }
  }
  return found;
}

Candidates whole_files(std::span<const uint32_t> positions) {
  Candidates whole;
  for (const uint32_t file : positions)
    whole.push_back({.range = {.start = RowPlace{.file = file}.key(),
                               .end = RowPlace{.file = file + 1}.key()}});
  return whole;
}

Candidates nominate_zones(FileCache& files, const Index& index, const ZoneSearch& search,
                          const FileListing& now) {
  Candidates all;
  std::vector<SegmentFiles> matched;
  for (const Segment& segment : index.data.segments) {
    const SegmentFiles& covered = matched.emplace_back(match_files(files, segment, now));
    Candidates found;
    for (size_t number = 0; number < segment.files.size(); ++number) {
      const auto [first, end] =
          files_in_range(range_of_part(segment, number), covered.now_at.size());
      if (!covered.covers_any(first, end)) continue;
      ZonePart part(files, index.def, segment.files[number]);
      for (const ZoneMatch& match : search(part))
        add_zone(part.zones()[match.zone], match, covered, found);
    }
    all = unite(all, found);
  }
  return unite(all, whole_files(uncovered_files(matched, now)));
}

bool preload_zones(FileCache& files, const Index& index) {
  for (const Segment& segment : index.data.segments) {
    if (segment.listing) read_listing(files, *segment.listing);
    for (const DataFile& file : segment.files) {
      // What queries have asked for is not pushed out for what they might.
      if (!(is_mapped(index.def) ? files.mapped_objects() : files.objects()).has_room(file.bytes))
        return false;
      ZonePart part(files, index.def, file);
      zone_kind(index.def.kind).preload(part);
    }
  }
  return true;
}

}  // namespace sidekey
