// An attached table's version is a listing of its files.
#pragma once

#include <memory>
#include <vector>

#include "shared/model/catalog.h"
#include "shared/source/sources.h"
#include "shared/store/file_cache.h"

namespace sidekey {

// Raise this whenever the same file would give other cells than before. An index's entries from an
// earlier reading would disagree with a scan, so such a segment covers no file.
constexpr uint32_t current_reading = 1;

// Twin: files.capnp.
struct FileListing {
  std::vector<OutsideFile> files;  // Ascending by uri.
  uint32_t reading = current_reading;
};

// Leaves out hidden and empty files, those that a Spark stream has not committed, and the folders
// that `enter` turns down. Refuses a table whose folder is gone, so that a lost mount does not pass
// for a table without rows.
FileListing list_attached(Sources& sources, const std::string& uri, const FolderFilter& enter = {});

DataFile write_listing(FileSink& store, const std::string& name, const FileListing& listing);
std::shared_ptr<const FileListing> read_listing(FileCache& files, const DataFile& stored);

// How the files that an index's segment was made from stand to a later listing.
struct SegmentFiles {
  static constexpr uint32_t gone = ~uint32_t{0};

  std::shared_ptr<const FileListing> listed;
  std::vector<uint32_t> now_at;  // For each of those, its position in the later listing.

  // Whether the segment still covers any of the files from `first` to before `end`.
  [[nodiscard]] bool covers_any(uint32_t first = 0, uint32_t end = gone) const;
};

// A file that was left out of the segment, or has been overwritten, counts as gone.
SegmentFiles match_files(FileCache& files, const Segment& segment, const FileListing& now);
std::vector<SegmentFiles> match_segments(FileCache& files, const Index& index,
                                         const FileListing& now);

// The positions in `now` of the files that none of the segments covers.
std::vector<uint32_t> uncovered_files(std::span<const SegmentFiles> segments,
                                      const FileListing& now);

}  // namespace sidekey
