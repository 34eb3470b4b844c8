#include "tables/files/file_scanner.h"

#include "shared/model/key_codec.h"
#include "shared/model/schema.h"
#include "tables/files/attached_reader.h"
#include "tables/files/partitions.h"

namespace sidekey {
namespace {

class FileScanner final : public RangeScanner {
 public:
  FileScanner(std::shared_ptr<const FileTable> table, const DataFile& listing, TaskContext& context)
      : RangeScanner(context),
        table_(std::move(table)),
        files_(context.store(), /*bytes_max=*/0, &context.sources()),
        delete_files_(context.store(), context.memory_bytes() / 2, &context.sources()),
        listing_(read_listing(files_, listing)) {}

  uint64_t scan(const KeyRange& range, const Selection& selection, const BatchVisitor& visit,
                const std::function<void()>& at_stripe) override {
    AttachedReader reader(*table_, selection);
    bool more = true;
    for (auto [position, end] = files_in_range(range, listing_->files.size());
         more && position < end; ++position) {
      file_ = &listing_->files[position];
      const RowRange rows = rows_in_file(range, position);
      try {
        const auto opened = open_attached(files_, *file_);
        const DeletedRows deleted = file_->deletes.empty()
                                        ? nullptr
                                        : table_->deleted_rows(delete_files_, *listing_, *file_);
        uint64_t stripe_end = 0;
        size_t next_stripe = 0;
        more = reader.scan(*opened, *file_, position, {&rows, 1}, deleted,
                           [&](const Batch& batch, Rows some) {
                             advance(some.size());
                             const uint64_t row = RowPlace::of(batch.keys.text(0)).row;
                             if (at_stripe && row >= stripe_end) at_stripe();
                             while (row >= stripe_end)
                               stripe_end = opened->first_row(++next_stripe);
                             return visit(batch, some);
                           });
      } catch (const Error& error) {
        if (!says_changed(error, *file_)) throw;
        if (file_->is_logged && listing_->needs_logged_files) refuse("{}", error.what());
        changed_files_.push_back(position);
      }
    }
    return reader.counts().rows_passed;
  }

  [[nodiscard]] std::string folder() const override { return table_->partition_name(*file_); }
  [[nodiscard]] std::string partition(const ColumnDef& column) const override {
    return table_->partition_text(*file_, column);
  }
  [[nodiscard]] std::vector<uint32_t> left_out() const override { return changed_files_; }
  [[nodiscard]] std::string describe_row(std::string_view key) const override {
    return describe_place(table_->attachment(), *listing_, key);
  }

 private:
  std::shared_ptr<const FileTable> table_;
  FileCache files_;
  FileCache delete_files_;  // One of them may serve many data files.
  std::shared_ptr<const FileListing> listing_;
  const ListedFile* file_ = nullptr;  // The one being read.
  std::vector<uint32_t> changed_files_;
};

}  // namespace

std::unique_ptr<RangeScanner> file_scanner(std::shared_ptr<const FileTable> table,
                                           const DataFile& listing, TaskContext& context) {
  return std::make_unique<FileScanner>(std::move(table), listing, context);
}

std::string describe_place(const Attachment& table, const FileListing& listing,
                           std::string_view key) {
  const RowPlace place = RowPlace::of(key);
  if (place.file >= listing.files.size()) refuse("the row's file is not listed");
  std::string full;
  append_attached_row_key(full, path_of(table, listing.files[place.file]), place.row);
  return format_row_key(file_row_key(), full);
}

}  // namespace sidekey
