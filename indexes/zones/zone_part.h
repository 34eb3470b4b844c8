#pragma once

#include "indexes/zones/zone_kind.h"
#include "shared/store/file_cache.h"

namespace sidekey {

struct Zone {
  std::string first_key;
  std::string last_key;
  uint32_t rows = 0;
  uint64_t keys_checksum = 0;  // Two zones with the same one number their rows alike.
};

// A part's last entry. docs/formats.md has the layout.
struct PartDirectory {
  std::vector<Zone> zones;
  uint32_t blocks = 0;
  uint64_t checksum = 0;  // Of its rows' keys and cells, however they are cut.
};

// Turns rows into the entries of one part.
class PartWriter {
 public:
  PartWriter(const IndexDef& index, const EntrySink& sink);

  // `batch` has the index's column first. REQUIRES: some rows.
  void add(const Batch& batch, Rows rows);
  // Does nothing if the zone has no rows.
  void end_zone();
  const PartDirectory& finish();

  [[nodiscard]] uint64_t rows() const { return rows_; }
  [[nodiscard]] uint32_t rows_in_zone() const { return zone_.rows; }

 private:
  EntrySink sink_;
  std::unique_ptr<ZoneWriter> writer_;
  PartDirectory directory_;
  Zone zone_;
  uint64_t rows_ = 0;
};

// One entry for each zone, end to end in memory or in a mapped file.
struct ZoneSummaries {
  std::shared_ptr<const char> bytes;
  std::vector<size_t> starts;  // With the end of the last.

  [[nodiscard]] std::string_view of(uint32_t zone) const {
    return {bytes.get() + starts[zone], bytes.get() + starts[zone + 1]};
  }
};

// Reads one part, through the worker's cache.
class ZonePart {
 public:
  // All three must outlive it.
  ZonePart(FileCache& files, const IndexDef& index, const DataFile& file);

  [[nodiscard]] const PartDirectory& directory() const { return *directory_; }
  [[nodiscard]] const std::vector<Zone>& zones() const { return directory_->zones; }
  [[nodiscard]] uint32_t blocks() const { return directory_->blocks; }
  [[nodiscard]] uint64_t bytes() const { return file_.bytes; }

  SstReader& entries();
  // For a kind that writes one entry for each zone.
  std::shared_ptr<const ZoneSummaries> summaries();
  [[noreturn]] void fail_damaged(std::string_view cause) const;

 private:
  PartDirectory read_directory();
  ZoneSummaries read_summaries();

  FileCache& files_;
  const IndexDef& index_;
  const DataFile& file_;
  std::shared_ptr<CachedFile> open_;
  std::shared_ptr<SstReader> entries_;
  std::shared_ptr<const PartDirectory> directory_;
};

// Takes out of the segment each part whose range of rows `keep` turns down.
void keep_parts(FileCache& files, const IndexDef& index, Segment& segment,
                const std::function<bool(const KeyRange&)>& keep);

// The keys of the rows that one of a segment's parts stands for.
KeyRange range_of_part(const Segment& segment, size_t part);

}  // namespace sidekey
