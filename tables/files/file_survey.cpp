#include "tables/files/file_survey.h"

#include <algorithm>
#include <numeric>

#include "shared/codec/wire.h"
#include "tables/files/file_listing.h"
#include "tables/files/file_pieces.h"

namespace sidekey {

namespace {

// Each segment costs every query a look, so past this many the smaller half are made again.
constexpr size_t segments_max = 8;
// Entries of files that are gone are read and dropped, so they must not be most of a segment.
constexpr uint64_t bytes_per_live_byte_max = 4;

struct OldSegment {
  Segment segment;
  SegmentFiles files;
  uint64_t live_bytes = 0;
  uint64_t listed_bytes = 0;
};

OldSegment assess(FileCache& files, const Segment& segment, const FileListing& now) {
  OldSegment old{.segment = segment, .files = match_files(files, segment, now)};
  old.segment.left_out.clear();
  for (uint32_t file = 0; file < old.files.now_at.size(); ++file) {
    const uint64_t bytes = old.files.listed->files[file].bytes;
    old.listed_bytes += bytes;
    // It stays left out even if it comes back with the same ETag, since a later segment then has
    // it.
    if (old.files.now_at[file] == SegmentFiles::gone)
      old.segment.left_out.push_back(file);
    else
      old.live_bytes += bytes;
  }
  return old;
}

std::vector<OldSegment> segments_to_keep(FileCache& files, const SurveyRequest& request,
                                         const FileListing& now) {
  std::vector<OldSegment> kept;
  for (const Segment& segment : request.standing) {
    OldSegment old = assess(files, segment, now);
    if (!old.files.covers_any()) continue;
    const auto is_live = [&](const KeyRange& range) {
      const auto [first, end] = files_in_range(range, old.files.now_at.size());
      return old.files.covers_any(first, end);
    };
    if (request.sieve)
      request.sieve(old.segment, is_live);
    else if (old.listed_bytes > bytes_per_live_byte_max * old.live_bytes)
      continue;
    kept.push_back(std::move(old));
  }
  if (kept.size() >= segments_max) {
    std::ranges::stable_sort(kept, std::greater(), &OldSegment::live_bytes);
    kept.resize(segments_max / 2);
  }
  return kept;
}

std::vector<KeyRange> cut_all(FileCache& files, const FileListing& listing, uint32_t count) {
  return cut_files(files, listing, std::array{KeyRange()}, {.count = count});
}

}  // namespace

TaskResult survey_files(FileTable& table, const SurveyRequest& request, TaskContext& context) {
  FileCache files(context.store(), 0, &context.sources());
  if (request.listing) {
    const auto earlier = read_listing(files, *request.listing);
    return {.summary = encode(Survey{.ranges = cut_all(files, *earlier, request.ranges)})};
  }

  FileListing now = table.listing(files);
  std::erase_if(now.files,
                [&](const ListedFile& file) { return !table.is_chosen(request.partitions, file); });

  Survey survey;
  std::vector<SegmentFiles> covered;
  for (OldSegment& old : segments_to_keep(files, request, now)) {
    survey.kept.push_back(std::move(old.segment));
    covered.push_back(std::move(old.files));
  }
  FileListing wanted{.needs_logged_files = request.skips_deleted_rows};
  for (const uint32_t position : uncovered_files(covered, now))
    wanted.files.push_back(std::move(now.files[position]));
  if (request.skips_deleted_rows)
    wanted.deletes = std::move(now.deletes);
  else
    for (ListedFile& file : wanted.files) file.deletes.clear();
  if (!wanted.files.empty()) survey.ranges = cut_all(files, wanted, request.ranges);
  return {.files = {write_listing(context.store(), context.new_file_name("listing"), wanted)},
          .summary = encode(survey)};
}

}  // namespace sidekey
