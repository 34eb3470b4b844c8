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

// Twins: files.capnp.

// The cell that a table's log gives all of a file's rows.
struct PartitionCell {
  std::string column;  // As the table's kind knows it.
  bool present = false;
  std::string text;  // As format_cell writes it.

  bool operator==(const PartitionCell&) const = default;
};

// Where a table keeps the deletes of some rows. Only the table's kind knows what `kind` and
// `detail` mean.
struct DeleteFile {
  uint8_t kind = 0;
  std::string uri;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  uint64_t rows = 0;
  std::string detail;
};

struct ListedFile {
  // The first four are as in OutsideFile.
  std::string uri;
  uint64_t bytes = 0;
  std::string identity;
  bool is_logged = false;
  std::vector<PartitionCell> partition;
  std::vector<uint32_t> deletes;  // Positions among the listing's.

  [[nodiscard]] OutsideFile place() const {
    return {.uri = uri, .bytes = bytes, .identity = identity, .is_logged = is_logged};
  }
  // Deleted rows count too. An index holds them all, so no delete puts it out of date.
  [[nodiscard]] bool has_same_rows(const ListedFile& other) const {
    return uri == other.uri && bytes == other.bytes && identity == other.identity &&
           partition == other.partition;
  }
};

struct FileListing {
  std::vector<ListedFile> files;  // Ascending by uri.
  uint32_t reading = current_reading;
  std::vector<DeleteFile> deletes;
  // An index can do without a file, since queries then read it themselves. Other jobs cannot do
  // without one that a log names.
  bool needs_logged_files = false;
};

// Refuses more files than an attached table may have.
void require_few_enough_files(const std::string& uri, size_t files);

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
