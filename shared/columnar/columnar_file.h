// Parquet and ORC files, read a stripe at a time. A Parquet row group is a stripe too.
#pragma once

#include <memory>
#include <span>

#include "shared/base/error.h"
#include "shared/model/value_set.h"
#include "shared/store/object_cache.h"
#include "shared/store/store.h"
#include "shared/table/column.h"

namespace sidekey {

// What errors call a file, and whose fault it is when that cannot be read.
struct FileLabel {
  std::string name;
  bool in_store = false;

  [[noreturn]] void fail_unreadable(std::string_view cause) const;

  // Gives a library's exceptions the file's name, and lets ours pass.
  template <class Call>
  [[nodiscard]] auto guard(Call call) const {
    try {
      return call();
    } catch (const Error&) {
      throw;
    } catch (const std::exception& error) {
      fail_unreadable(error.what());
    }
  }
};

struct FileField {
  std::string name;
  Type type;              // Holds every value exactly. Nested values are JSON text.
  bool typeless = false;  // The file says that it is always missing.
};

// Some fields of one stripe, a run of rows at a time.
class FieldReader {
 public:
  virtual ~FieldReader() = default;

  // Moves to the next run, and returns its rows.
  virtual size_t next() = 0;
  // `position` is among the fields that were asked for.
  virtual void fill(size_t position, Column& column) = 0;
};

// For one thread at a time.
class ColumnarFile {
 public:
  virtual ~ColumnarFile() = default;

  [[nodiscard]] const FileLabel& label() const { return label_; }
  [[nodiscard]] const std::vector<FileField>& fields() const { return fields_; }
  [[nodiscard]] size_t stripes() const { return starts_.size() - 1; }
  // Takes stripes() too.
  [[nodiscard]] uint64_t first_row(size_t stripe) const { return starts_.at(stripe); }
  [[nodiscard]] uint64_t rows() const { return starts_.back(); }

  // Every cell that the field may have in the stripe, going by the file's statistics.
  virtual ValueSet bounds(size_t stripe, size_t field) = 0;
  // The rows of each run but a stripe's last: a page's at most, and fewer when rows are large.
  [[nodiscard]] size_t run_rows(size_t stripe) const;
  // The file must outlive the reader. REQUIRES: some fields, in ascending order.
  virtual std::unique_ptr<FieldReader> read(size_t stripe, std::span<const size_t> fields) = 0;

 protected:
  explicit ColumnarFile(FileLabel label) : label_(std::move(label)) {}

  void add_stripe(uint64_t rows, uint64_t plain_bytes);

  FileLabel label_;
  std::vector<FileField> fields_;

 private:
  std::vector<uint64_t> starts_{0};
  std::vector<uint64_t> plain_bytes_;
};

// Where a file's parsed footer may be kept. The key must change whenever the file does.
struct FooterCache {
  ObjectCache* objects = nullptr;
  std::string key;
};

// Tells the format by the file's own marks, since Hive's files have no ending.
std::unique_ptr<ColumnarFile> open_columnar(std::unique_ptr<ReadableFile> file,
                                            const FileLabel& label, const FooterCache& cache = {});

// The values from `min` to `max` of a file's statistics. Writers leave NaN out of those, and do not
// agree on the sign of zero.
ValueSet values_between(Type type, Cell min, Cell max);

}  // namespace sidekey
