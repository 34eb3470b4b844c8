#include "tables/files/file_scans.h"

#include <algorithm>
#include <ranges>

#include "shared/model/limits.h"
#include "tables/files/file_changes.h"
#include "tables/files/file_pieces.h"
#include "tables/files/partitions.h"

namespace sidekey {
namespace {

constexpr uint64_t scan_bytes_min = 4 * mebibyte;

std::string end_of(const FileListing& listing) {
  return RowPlace{.file = static_cast<uint32_t>(listing.files.size())}.key();
}

// From `start` to the end of the listing.
Candidates places_from(std::string start, const FileListing& listing) {
  if (listing.files.empty()) return {};
  return {{.range = {.start = std::move(start), .end = end_of(listing)}}};
}

Candidates runs_found(const RowKeys& found, const FileListing& listing) {
  Candidates runs;
  for (const std::string_view key : found.keys()) {
    const RowPlace start = RowPlace::of(key);
    runs.push_back(
        {.range = {.start = start.key(),
                   .end = RowPlace{.file = start.file, .row = start.row + run_rows}.key()}});
  }
  // The listing lasts for this page only, so what the search had no room for is read whole.
  if (!found.range().end.empty()) runs.append_range(places_from(found.range().end, listing));
  return runs;
}

Candidates rows_with_keys(const Attachment& table, const FileListing& listing,
                          const KeyRange& keys) {
  constexpr auto rows = std::views::iota(int64_t{0}, int64_t{1} << 62);
  Candidates found;
  for (uint32_t file = 0; file < listing.files.size(); ++file) {
    const auto first_row_where = [&](auto holds) -> uint64_t {
      return *std::ranges::partition_point(rows, [&](int64_t row) {
        std::string key;
        append_attached_row_key(key, path_of(table, listing.files[file]), row);
        return !holds(key);
      });
    };
    const RowPlace first{.file = file, .row = first_row_where([&](const std::string& key) {
                                         return key >= keys.start;
                                       })};
    const RowPlace end{.file = file, .row = first_row_where([&](const std::string& key) {
                                       return keys.ends_before(key);
                                     })};
    if (first.row < end.row) found.push_back({.range = {.start = first.key(), .end = end.key()}});
  }
  return found;
}

void add_rows(const FileListing& listing, const KeyRange& range, std::vector<FileRows>& parts) {
  for (auto [file, end] = files_in_range(range, listing.files.size()); file < end; ++file) {
    if (parts.empty() || parts.back().file.uri != listing.files[file].uri)
      parts.push_back({.file = listing.files[file]});
    std::vector<RowRange>& known = parts.back().rows;
    const RowRange rows = rows_in_file(range, file);
    if (!known.empty() && known.back().end == rows.first)
      known.back().end = rows.end;
    else
      known.push_back(rows);
  }
}

}  // namespace

Candidates places_to_read(const Attachment& table, const FileListing& listing, const RowSet& set,
                          const KeyRange& keys) {
  Candidates wanted = set.found ? unite(runs_found(*set.found, listing), set.unseen)
                                : places_from(RowPlace().key(), listing);
  if (set.zones) wanted = intersect(wanted, *set.zones);
  if (keys != KeyRange()) wanted = intersect(wanted, rows_with_keys(table, listing, keys));
  return wanted;
}

std::vector<FileScan> cut_into_scans(FileCache& files, const FileListing& listing,
                                     const Candidates& wanted, uint32_t threads) {
  std::vector<KeyRange> ranges;
  for (const Candidate& candidate : wanted) ranges.push_back(candidate.range);
  Candidates pieces;
  for (KeyRange& piece :
       cut_files(files, listing, ranges,
                 {.count = std::max(2 * threads, 1U), .bytes_min = scan_bytes_min})) {
    if (piece.end.empty()) piece.end = end_of(listing);
    pieces.push_back({.range = std::move(piece)});
  }

  std::vector<FileScan> scans;
  auto piece = pieces.end();
  for (const Candidate& some : intersect(pieces, wanted)) {
    if (piece == pieces.end() || piece->range.ends_before(some.range.start)) {
      piece =
          std::ranges::upper_bound(pieces, some.range.start, {},
                                   [](const Candidate& each) -> auto& { return each.range.end; });
      scans.emplace_back();
    }
    add_rows(listing, some.range, scans.back().files);
  }
  return scans;
}

}  // namespace sidekey
