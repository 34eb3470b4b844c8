#include "tables/files/file_listing.h"

#include <algorithm>
#include <ranges>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/codec/checksum.h"
#include "shared/codec/packed.h"
#include "shared/codec/wire.h"
#include "shared/model/limits.h"
#include "shared/source/steady_listing.h"
#include "shared/store/data_file.h"
#include "shared/store/read_meter.h"
#include "tables/files/lake_formats.h"
#include "tables/files/spark_stream.h"

namespace sidekey {

namespace {

constexpr uint8_t listing_format_version = 1;

bool is_hidden(std::string_view path) {
  return std::ranges::any_of(std::views::split(path, '/'), [](const auto part) {
    return is_hidden_name(std::string_view(part));
  });
}

}  // namespace

FileListing list_attached(Sources& sources, const std::string& uri, const FolderFilter& enter) {
  bool is_stream = false;
  const auto list = [&] {
    return sources.list(uri, [&](std::string_view folder) {
      if (folder == spark_stream_log)
        is_stream = true;
      else
        refuse_lake_path(uri, folder);
      return !is_hidden(folder) && (!enter || enter(folder));
    });
  };
  auto found = list();
  std::optional<SparkStream> stream;
  if (is_stream) {
    // A file is there before the log names it, so the listing must come after the log.
    stream.emplace(sources, uri);
    found = list();
  }
  if (!found) refuse("there is no file or folder at {}", printable(uri));
  std::erase_if(*found, [&](const OutsideFile& file) {
    const std::string_view path = std::string_view(file.uri).substr(uri.size());
    refuse_lake_path(uri, path);
    // Hive leaves empty files for empty buckets, and Hadoop for folders on S3.
    return !path.empty() &&
           (file.bytes == 0 || is_hidden(path) || (stream && !stream->has_committed(path)));
  });
  if (found->size() > attached_files_max)
    refuse("{} has {} files, and an attached table takes at most {}", printable(uri), found->size(),
           attached_files_max);
  return {.files = std::move(*found)};
}

DataFile write_listing(FileSink& store, const std::string& name, const FileListing& listing) {
  const std::string bytes = pack(listing_format_version, listing);
  DataFileWriter file(store, name, Durability::synced);
  file.append(bytes);
  return file.finish();
}

std::shared_ptr<const FileListing> read_listing(FileCache& files, const DataFile& stored) {
  bytes_read_by_thread += stored.bytes;
  return files.objects().get<FileListing>(stored.name, [&] {
    const std::string sealed = open_data_file(files.store(), stored)->read_string(0, stored.bytes);
    auto listing = unpack<FileListing>(listing_format_version, sealed, stored.name,
                                       "the listing " + stored.name);
    return std::pair(std::move(listing), 2 * stored.bytes);
  });
}

bool SegmentFiles::covers_any(uint32_t first, uint32_t end) const {
  for (size_t file = first; file < std::min<size_t>(end, now_at.size()); ++file)
    if (now_at[file] != gone) return true;
  return false;
}

SegmentFiles match_files(FileCache& files, const Segment& segment, const FileListing& now) {
  if (!segment.listing) fail(ErrorKind::corrupt, "an index of an attached table has no listing");
  SegmentFiles matched{.listed = read_listing(files, *segment.listing)};
  auto later = now.files.begin();
  for (const OutsideFile& file : matched.listed->files) {
    while (later != now.files.end() && later->uri < file.uri) ++later;
    const bool same =
        matched.listed->reading == now.reading && later != now.files.end() && *later == file;
    matched.now_at.push_back(same ? later - now.files.begin() : SegmentFiles::gone);
  }
  for (const uint32_t file : segment.left_out) matched.now_at.at(file) = SegmentFiles::gone;
  return matched;
}

std::vector<SegmentFiles> match_segments(FileCache& files, const Index& index,
                                         const FileListing& now) {
  std::vector<SegmentFiles> matched;
  matched.reserve(index.data.segments.size());
  for (const Segment& segment : index.data.segments)
    matched.push_back(match_files(files, segment, now));
  return matched;
}

std::vector<uint32_t> uncovered_files(std::span<const SegmentFiles> segments,
                                      const FileListing& now) {
  std::vector<bool> covered(now.files.size());
  for (const SegmentFiles& segment : segments)
    for (const uint32_t position : segment.now_at)
      if (position != SegmentFiles::gone) covered[position] = true;
  std::vector<uint32_t> uncovered;
  for (uint32_t position = 0; position < covered.size(); ++position)
    if (!covered[position]) uncovered.push_back(position);
  return uncovered;
}

}  // namespace sidekey
