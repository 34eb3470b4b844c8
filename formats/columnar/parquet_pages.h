// Reads single pages of a Parquet column chunk, so that a few rows cost a few pages.
#pragma once

#include <parquet/column_reader.h>

#include "shared/store/store.h"

namespace parquet {
class FileMetaData;
class OffsetIndex;
}  // namespace parquet

namespace sidekey {

// The file's page index says where the pages lie. Without one, their headers are read one after
// another, as far as is needed.
class ChunkPages {
 public:
  // `index` may be null. Returns null for a list's or map's column that has none, since its headers
  // do not count rows. The file and the footer must outlive the result.
  static std::unique_ptr<ChunkPages> open(const ReadableFile& file,
                                          const parquet::FileMetaData& footer, int group, int leaf,
                                          const parquet::OffsetIndex* index);

  // Data pages are numbered from 0, and rows from the row group's start.
  size_t page_holding(uint64_t row);
  [[nodiscard]] uint64_t first_row(size_t page) const { return pages_.at(page).first_row; }
  // It reads each page when it gets there, and the dictionary only for a page that refers to it. It
  // must not outlive this object.
  std::shared_ptr<parquet::ColumnReader> reader_from(size_t page);

 private:
  class Pager;
  struct Place {
    uint64_t offset = 0;
    uint64_t bytes = 0;
    uint64_t first_row = 0;
  };

  ChunkPages(const ReadableFile& file, const parquet::FileMetaData& footer, int group, int leaf);

  void take_index(const parquet::OffsetIndex& index);
  bool find_next_page();
  [[nodiscard]] std::unique_ptr<parquet::PageReader> fetch(const Place& place) const;

  const ReadableFile& file_;
  const parquet::ColumnDescriptor& column_;
  parquet::Compression::type codec_{};
  bool always_compressed_;
  uint64_t rows_ = 0;
  std::optional<Place> dictionary_;
  std::vector<Place> pages_;
  Place unexplored_;  // Where the page after those starts.
};

}  // namespace sidekey
