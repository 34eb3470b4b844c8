#include "jobs/scan/file_survey.h"

#include <algorithm>
#include <numeric>

#include "indexes/zones/zone_part.h"
#include "jobs/scan/scan.capnp.h"
#include "shared/attached/file_pieces.h"
#include "shared/attached/partitions.h"
#include "shared/codec/wire_bridge.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(Survey)

namespace {

// Each segment costs every query a look, so past this many the smaller half are made again.
constexpr size_t segments_max = 8;
// Entries of files that are gone are read and dropped, so they must not be most of a segment.
constexpr uint64_t bytes_per_live_byte_max = 4;

struct Standing {
  Segment segment;
  SegmentFiles files;
  uint64_t live_bytes = 0;
  uint64_t listed_bytes = 0;
};

void drop_dead_parts(FileCache& files, const IndexDef& index, Standing& standing) {
  Segment& segment = standing.segment;
  std::vector<DataFile> live;
  for (size_t part = 0; part < segment.files.size(); ++part) {
    const auto [first, end] =
        files_in_range(range_of_part(segment, part), standing.files.now_at.size());
    if (standing.files.covers_any(first, end)) {
      live.push_back(segment.files[part]);
      continue;
    }
    segment.entries -= segment.files[part].rows;
    segment.checksum -= ZonePart(files, index, segment.files[part]).directory().checksum;
  }
  segment.files = std::move(live);
}

Standing assess(FileCache& files, const Segment& segment, const FileListing& now) {
  Standing standing{.segment = segment, .files = match_files(files, segment, now)};
  standing.segment.left_out.clear();
  for (uint32_t file = 0; file < standing.files.now_at.size(); ++file) {
    const uint64_t bytes = standing.files.listed->files[file].bytes;
    standing.listed_bytes += bytes;
    // For good: on S3 a file can come back with the same ETag, and a later segment then has it.
    if (standing.files.now_at[file] == SegmentFiles::gone)
      standing.segment.left_out.push_back(file);
    else
      standing.live_bytes += bytes;
  }
  return standing;
}

std::vector<Standing> segments_to_keep(FileCache& files, const SurveyScope& scope,
                                       const FileListing& now) {
  std::vector<Standing> kept;
  for (const Segment& segment : scope.standing) {
    Standing standing = assess(files, segment, now);
    if (!standing.files.covers_any()) continue;
    if (is_zoned(scope.index->kind))
      drop_dead_parts(files, *scope.index, standing);
    else if (standing.listed_bytes > bytes_per_live_byte_max * standing.live_bytes)
      continue;
    kept.push_back(std::move(standing));
  }
  if (kept.size() >= segments_max) {
    std::ranges::stable_sort(kept, std::greater(), &Standing::live_bytes);
    kept.resize(segments_max / 2);
  }
  return kept;
}

std::vector<KeyRange> cut_all(FileCache& files, const FileListing& listing, uint32_t count) {
  return cut_files(files, listing, std::array{KeyRange()}, {.count = count});
}

}  // namespace

TaskResult survey_files(const Attachment& table, const SurveyScope& scope, uint32_t ranges,
                        TaskContext& context) {
  FileCache files(context.store(), 0, &context.sources());
  FileListing now = list_attached(context.sources(), table.uri);
  if (scope.index != nullptr)
    std::erase_if(now.files, [&](const OutsideFile& file) {
      return !is_chosen(scope.index->partitions, table, file);
    });

  Survey survey;
  std::vector<SegmentFiles> covered;
  for (Standing& standing : segments_to_keep(files, scope, now)) {
    survey.kept.push_back(std::move(standing.segment));
    covered.push_back(std::move(standing.files));
  }
  FileListing wanted;
  for (const uint32_t position : uncovered_files(covered, now))
    wanted.files.push_back(std::move(now.files[position]));
  if (!wanted.files.empty()) survey.ranges = cut_all(files, wanted, ranges);
  return {.files = {write_listing(context.store(), context.new_file_name("listing"), wanted)},
          .summary = encode(survey)};
}

TaskResult survey_again(const DataFile& listing, uint32_t ranges, TaskContext& context) {
  FileCache files(context.store(), 0, &context.sources());
  return {.summary =
              encode(Survey{.ranges = cut_all(files, *read_listing(files, listing), ranges)})};
}

}  // namespace sidekey
