#include "query/attached_work.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

#include "indexes/global/entry_cursor.h"
#include "indexes/global/entry_decoder.h"
#include "indexes/zones/nominate.h"
#include "query/covered.h"
#include "query/partition_pruner.h"
#include "shared/attached/file_pieces.h"
#include "shared/attached/partitions.h"
#include "shared/attached/row_place.h"
#include "shared/model/limits.h"
#include "shared/table/page.h"

namespace sidekey {
namespace {

constexpr uint64_t piece_bytes_min = 4 * mebibyte;

Candidates all_files(const FileListing& listing) {
  return whole_files(std::vector(
      std::from_range, std::views::iota(uint32_t{0}, static_cast<uint32_t>(listing.files.size()))));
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

// Runs of rows, since a file gives no single row any faster, and their number then has a bound.
Candidates runs_nominated(FileCache& files, const IndexUse& use, const FileListing& listing) {
  const std::vector<SegmentFiles> matched = match_segments(files, *use.index, listing);
  std::set<std::pair<uint32_t, uint64_t>> runs;
  for (size_t segment = 0; segment < matched.size(); ++segment) {
    EntryCursor entries(files, use.index->data.segments[segment].files);
    for (const KeyRange& range : use.ranges) {
      for (bool more = entries.seek(range); more; more = entries.next()) {
        const RowPlace place = RowPlace::of(row_key_of(use.index->def, entries.key()));
        if (const uint32_t now = matched[segment].now_at.at(place.file); now != SegmentFiles::gone)
          runs.emplace(now, place.row / page_rows_max);
      }
    }
  }
  Candidates found;
  for (const auto& [file, run] : runs)
    found.push_back(
        {.range = {.start = RowPlace{.file = file, .row = run * page_rows_max}.key(),
                   .end = RowPlace{.file = file, .row = (run + 1) * page_rows_max}.key()}});
  return unite(found, whole_files(uncovered_files(matched, listing)));
}

Candidates rows_nominated(const QueryCall& call, const FileListing& listing) {
  Candidates wanted = call.plan.access.uses.empty() ? all_files(listing) : Candidates();
  for (const IndexUse& use : call.plan.access.uses)
    wanted = unite(wanted, runs_nominated(call.files, use, listing));
  const auto& zones = call.plan.zones;
  if (!zones) return wanted;
  return intersect(wanted, combine_zones(*zones, [&](const Index& index, const ZoneSearch& search) {
                     return nominate_zones(call.files, index, search, listing);
                   }));
}

// Returns the files that the index leaves to be scanned.
Candidates add_covered_cursors(const QueryCall& call, const FileListing& listing,
                               std::vector<QueryCursor>& cursors) {
  const Index& index = *call.plan.access.uses[0].index;
  const std::vector<SegmentFiles> matched = match_segments(call.files, index, listing);
  for (uint32_t segment = 0; segment < matched.size(); ++segment) {
    if (!matched[segment].covers_any()) continue;
    std::string live;
    for (const uint32_t now : matched[segment].now_at)
      live += now == SegmentFiles::gone ? '\0' : '\1';
    for (KeyRange& range : split_covered(call, index.data.segments[segment]))
      cursors.push_back({.segment = segment, .range = std::move(range), .live = live});
  }
  return whole_files(uncovered_files(matched, listing));
}

void add_file_cursors(const QueryCall& call, const FileListing& listing, const Candidates& wanted,
                      std::vector<QueryCursor>& cursors) {
  std::vector<KeyRange> ranges;
  for (const Candidate& candidate : wanted) ranges.push_back(candidate.range);
  Candidates pieces;
  for (KeyRange& piece :
       cut_files(call.files, listing, ranges,
                 {.count = std::max(2 * call.threads, 1U), .bytes_min = piece_bytes_min})) {
    if (piece.end.empty())
      piece.end = RowPlace{.file = static_cast<uint32_t>(listing.files.size())}.key();
    pieces.push_back({.range = std::move(piece)});
  }
  auto piece = pieces.end();
  for (const Candidate& some : intersect(pieces, wanted)) {
    if (piece == pieces.end() || piece->range.ends_before(some.range.start)) {
      piece =
          std::ranges::upper_bound(pieces, some.range.start, {},
                                   [](const Candidate& each) -> auto& { return each.range.end; });
      cursors.emplace_back();
    }
    std::vector<FileRows>& parts = cursors.back().files;
    for (auto [file, end] = files_in_range(some.range, listing.files.size()); file < end; ++file) {
      if (parts.empty() || parts.back().file != listing.files[file])
        parts.push_back({.file = listing.files[file]});
      const RowRange rows = rows_in_file(some.range, file);
      if (std::vector<RowRange>& known = parts.back().rows;
          !known.empty() && known.back().end == rows.first)
        known.back().end = rows.end;
      else
        known.push_back(rows);
    }
  }
}

}  // namespace

std::vector<QueryCursor> plan_attached_work(const QueryCall& call, const Attachment& table) {
  const FileListing listing = list_matching(call.files.sources(), table, call.plan.predicate);
  std::vector<QueryCursor> cursors;
  Candidates wanted = call.plan.access.covered ? add_covered_cursors(call, listing, cursors)
                                               : rows_nominated(call, listing);
  if (call.plan.rows != KeyRange())
    wanted = intersect(wanted, rows_with_keys(table, listing, call.plan.rows));
  add_file_cursors(call, listing, wanted, cursors);
  return cursors;
}

}  // namespace sidekey
