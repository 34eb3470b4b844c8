#include "tables/files/file_pieces.h"

#include <algorithm>
#include <map>

#include "shared/model/limits.h"
#include "tables/files/attached_reader.h"

namespace sidekey {
namespace {

constexpr uint64_t piece_bytes_max = 256 * mebibyte;
// What opening a file costs, in bytes that could be read meanwhile.
constexpr uint64_t file_weight = 64 * kibibyte;

struct Unit {
  RowPlace start;
  uint64_t weight;
};

void add_stripes(FileCache& files, const ListedFile& file, uint32_t position,
                 std::span<const RowRange> ranges, std::vector<Unit>& units) {
  const auto opened = open_attached(files, file);
  for (size_t stripe = 0; stripe < opened->stripes(); ++stripe) {
    const uint64_t first = opened->first_row(stripe);
    const uint64_t end = opened->first_row(stripe + 1);
    const auto range = std::ranges::upper_bound(ranges, first, {}, &RowRange::end);
    if (first < end && range != ranges.end() && range->first < end)
      units.push_back(
          {.start = {.file = position, .row = first},
           .weight = static_cast<uint64_t>(Wide{file.bytes} * (end - first) / opened->rows())});
  }
}

}  // namespace

Candidates whole_files(std::span<const uint32_t> positions) {
  Candidates whole;
  for (const uint32_t file : positions)
    whole.push_back({.range = {.start = RowPlace{.file = file}.key(),
                               .end = RowPlace{.file = file + 1}.key()}});
  return whole;
}

std::vector<KeyRange> cut_files(FileCache& files, const FileListing& listing,
                                std::span<const KeyRange> wanted, PieceSizes sizes) {
  std::map<uint32_t, std::vector<RowRange>> by_file;
  for (const KeyRange& range : wanted)
    for (auto [file, end] = files_in_range(range, listing.files.size()); file < end; ++file)
      by_file[file].push_back(rows_in_file(range, file));
  uint64_t total = 0;
  for (const auto& [file, ranges] : by_file) total += listing.files[file].bytes + file_weight;
  const uint64_t each = std::clamp(total / sizes.count, sizes.bytes_min, piece_bytes_max);

  std::vector<Unit> units;
  for (const auto& [position, ranges] : by_file) {
    const ListedFile& file = listing.files[position];
    units.push_back({.start = {.file = position},
                     .weight = file_weight + (file.bytes > each ? 0 : file.bytes)});
    try {
      if (file.bytes > each) add_stripes(files, file, position, ranges, units);
    } catch (const Error& error) {
      // Whoever reads the piece meets this again, and knows what it means there.
      if (!says_changed(error, file)) throw;
    }
  }
  std::vector<std::string> cuts;
  uint64_t weight = 0;
  for (const Unit& unit : units) {
    if (weight >= each && weight > 0) {
      cuts.push_back(unit.start.key());
      weight = 0;
    }
    weight += unit.weight;
  }
  if (!cuts.empty() && cuts[0] == RowPlace().key()) cuts.erase(cuts.begin());
  return ranges_between(cuts);
}

}  // namespace sidekey
