#include "tables/files/file_rows.h"

#include <algorithm>

#include "shared/codec/wire.h"
#include "tables/files/attached_reader.h"
#include "tables/files/file_changes.h"
#include "tables/files/file_scans.h"
#include "tables/files/partition_pruner.h"
#include "tables/files/partitions.h"

namespace sidekey {
namespace {

// What is left of `parts` once the first has been read up to `next_row`.
FileScan rest_of(std::span<const FileRows> parts, uint64_t next_row) {
  FileScan rest{.files = {parts.begin(), parts.end()}};
  std::vector<RowRange>& rows = rest.files[0].rows;
  std::erase_if(rows, [&](const RowRange& range) { return range.end <= next_row; });
  if (!rows.empty()) rows[0].first = std::max(rows[0].first, next_row);
  return rest;
}

class FileRowSource final : public RowSource {
 public:
  FileRowSource(FileCache& files, const Attachment& table, RowRequest request)
      : files_(files), table_(table), request_(std::move(request)) {}

  std::vector<TablePiece> split(RowSearch& search, uint32_t threads) override {
    const Candidates wanted = places_to_read(table_, listing(), search.rows_in({}), request_.keys);
    std::vector<TablePiece> pieces;
    for (const FileScan& scan : cut_into_scans(files_, listing(), wanted, threads))
      pieces.push_back({.detail = encode(scan)});
    return pieces;
  }

  std::optional<TablePiece> scan(const TablePiece& piece, RowSearch& /*search*/,
                                 const BatchVisitor& visit) override {
    const auto test = request_.filter.stripe_test();
    AttachedReader reader(table_, request_.selection,
                          {.values = &request_.test, .rows = test ? &*test : nullptr});
    const auto scan = decode<FileScan>(piece.detail);
    std::optional<TablePiece> rest;
    for (std::span parts(scan.files); !rest && !parts.empty(); parts = parts.subspan(1)) {
      const FileRows& part = parts[0];
      uint64_t next_row = 0;
      const auto take = [&](Batch& batch, Rows rows) {
        next_row = RowPlace::of(batch.keys.text(rows.back())).row + 1;
        spell_keys(batch, [&](uint32_t /*file*/) -> auto& { return part.file; });
        return visit(batch, rows);
      };
      if (!reader.scan(*open_attached(files_, part.file), part.file, 0, part.rows, take))
        rest = TablePiece{.detail = encode(rest_of(parts, next_row))};
    }
    counts_.rows += reader.counts().rows_passed;
    counts_.stripes += reader.counts().stripes_read;
    return rest;
  }

  [[nodiscard]] ReadCounts counts() const override { return counts_; }

  std::unique_ptr<Changes> changes_since(const Index& index) override {
    return std::make_unique<FileChanges>(files_, index, listing());
  }

  bool keep_current(const Index& /*index*/, const Segment& segment, std::string_view state,
                    Batch& batch, std::vector<uint32_t>& rows) override {
    std::erase_if(
        rows, [&](uint32_t row) { return state.at(RowPlace::of(batch.keys.text(row)).file) == 0; });
    if (!request_.needs_row_keys || !segment.listing) return false;
    if (std::exchange(segment_, &segment) != &segment)
      segment_listing_ = read_listing(files_, *segment.listing);
    spell_keys(batch, [&](uint32_t file) -> auto& { return segment_listing_->files.at(file); });
    return false;
  }

 private:
  const FileListing& listing() {
    if (!listing_) listing_ = list_matching(files_.sources(), table_, request_.predicate);
    return *listing_;
  }

  // Turns RowPlaces into the keys that users see, where the query has any use for them.
  template <class FileAt>
  void spell_keys(Batch& batch, FileAt file_at) {
    if (!request_.needs_row_keys) return;
    spelt_.reset(Form::bytes);
    std::string key;
    for (size_t row = 0; row < batch.size(); ++row) {
      const RowPlace place = RowPlace::of(batch.keys.text(row));
      key.clear();
      append_attached_row_key(key, path_of(table_, file_at(place.file)), place.row);
      spelt_.push(Cell::of(key));
    }
    std::swap(batch.keys, spelt_);
  }

  FileCache& files_;
  const Attachment& table_;
  RowRequest request_;
  std::optional<FileListing> listing_;
  ReadCounts counts_;
  const Segment* segment_ = nullptr;  // The last whose rows needed keys.
  std::shared_ptr<const FileListing> segment_listing_;
  Column spelt_;
};

}  // namespace

std::unique_ptr<RowSource> file_rows(FileCache& files, const Attachment& table,
                                     RowRequest request) {
  return std::make_unique<FileRowSource>(files, table, std::move(request));
}

}  // namespace sidekey
