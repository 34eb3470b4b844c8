#pragma once

#include "tables/files/file_listing.h"
#include "tables/row_source.h"

namespace sidekey {

// An index knows a row by its place in its segment's own listing. This finds the places in `now`,
// and gives for a single row the start of its run of rows.
class FileChanges final : public Changes {
 public:
  // `now` must outlive it.
  FileChanges(FileCache& files, const Index& index, const FileListing& now)
      : now_(now), segments_(match_segments(files, index, now)) {}

  [[nodiscard]] bool keeps_any(size_t segment, const KeyRange& range) const override;
  std::optional<std::string_view> locate_row(size_t segment, std::string_view key) override;
  void locate_zone(size_t segment, FoundZone zone, Candidates& found) const override;
  [[nodiscard]] Candidates unseen_rows() const override;
  // A byte for each file of the segment's listing, which is 0 if the table no longer has that file.
  [[nodiscard]] std::string segment_state(size_t segment) const override;

 private:
  const FileListing& now_;
  std::vector<SegmentFiles> segments_;
  std::string located_;
};

// A file gives no single row faster than a run of this many.
constexpr uint64_t run_rows = page_rows_max;

}  // namespace sidekey
