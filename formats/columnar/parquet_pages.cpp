#include "formats/columnar/parquet_pages.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/memory_pool.h>
#include <parquet/column_page.h>
#include <parquet/metadata.h>
#include <parquet/page_index.h>

#include <algorithm>

#include "formats/columnar/parquet_page_header.h"
#include "shared/base/error.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

// A header is short, unless its statistics hold long values.
PageHeader page_header_at(const ReadableFile& file, uint64_t offset) {
  const uint64_t left = file.size() - std::min(offset, file.size());
  for (uint64_t size = 256; size <= 16 * mebibyte; size *= 16)
    if (const auto header = read_page_header(file.read_string(offset, std::min(size, left))))
      return *header;
  refuse("a page's header is damaged");
}

bool refers_to_dictionary(const parquet::Page& page) {
  const auto* data = dynamic_cast<const parquet::DataPage*>(&page);
  return data != nullptr && (data->encoding() == parquet::Encoding::RLE_DICTIONARY ||
                             data->encoding() == parquet::Encoding::PLAIN_DICTIONARY);
}

}  // namespace

class ChunkPages::Pager final : public parquet::PageReader {
 public:
  Pager(ChunkPages& chunk, size_t first) : chunk_(chunk), next_(first) {}

  std::shared_ptr<parquet::Page> NextPage() override {
    if (held_back_) return std::move(held_back_);
    if (next_ == chunk_.pages_.size() && !chunk_.find_next_page()) return nullptr;
    data_ = chunk_.fetch(chunk_.pages_[next_++]);
    auto page = data_->NextPage();
    if (!page) refuse("a page is not where the file says");
    if (dictionary_ || !chunk_.dictionary_ || !refers_to_dictionary(*page)) return page;
    held_back_ = std::move(page);
    dictionary_ = chunk_.fetch(*chunk_.dictionary_);
    return dictionary_->NextPage();
  }

  void set_max_page_header_size(uint32_t /*size*/) override {}

 private:
  ChunkPages& chunk_;
  size_t next_;
  // A page's bytes belong to its reader.
  std::unique_ptr<parquet::PageReader> data_;
  std::unique_ptr<parquet::PageReader> dictionary_;
  std::shared_ptr<parquet::Page> held_back_;  // Until its dictionary has been taken.
};

ChunkPages::ChunkPages(const ReadableFile& file, const parquet::FileMetaData& footer, int group,
                       int leaf)
    : file_(file),
      column_(*footer.schema()->Column(leaf)),
      always_compressed_(footer.writer_version().VersionLt(
          parquet::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION())) {
  const auto rows = footer.RowGroup(group);
  const auto chunk = rows->ColumnChunk(leaf);
  codec_ = chunk->compression();
  rows_ = rows->num_rows();
  // Some writers give a chunk without a dictionary the offset 0 for one.
  const bool starts_with_dictionary = chunk->has_dictionary_page() &&
                                      chunk->dictionary_page_offset() > 0 &&
                                      chunk->dictionary_page_offset() < chunk->data_page_offset();
  unexplored_.offset =
      starts_with_dictionary ? chunk->dictionary_page_offset() : chunk->data_page_offset();
}

std::unique_ptr<ChunkPages> ChunkPages::open(const ReadableFile& file,
                                             const parquet::FileMetaData& footer, int group,
                                             int leaf, const parquet::OffsetIndex* index) {
  const bool has_index = index != nullptr && !index->page_locations().empty();
  if (!has_index && footer.schema()->Column(leaf)->max_repetition_level() > 0) return nullptr;
  std::unique_ptr<ChunkPages> pages(new ChunkPages(file, footer, group, leaf));
  if (has_index) pages->take_index(*index);
  return pages;
}

void ChunkPages::take_index(const parquet::OffsetIndex& index) {
  const uint64_t start = unexplored_.offset;
  for (const parquet::PageLocation& location : index.page_locations()) {
    const Place page{.offset = static_cast<uint64_t>(location.offset),
                     .bytes = static_cast<uint64_t>(location.compressed_page_size),
                     .first_row = static_cast<uint64_t>(location.first_row_index)};
    const bool ascends =
        pages_.empty() ? page.first_row == 0 : page.first_row >= pages_.back().first_row;
    if (!ascends || page.offset < start) refuse("its page index is damaged");
    pages_.push_back(page);
  }
  if (pages_[0].offset > start)
    dictionary_ = Place{.offset = start, .bytes = pages_[0].offset - start};
  unexplored_.first_row = rows_;
}

bool ChunkPages::find_next_page() {
  while (unexplored_.first_row < rows_) {
    const PageHeader header = page_header_at(file_, unexplored_.offset);
    Place page = unexplored_;
    page.bytes = header.bytes;
    if (page.bytes > file_.size() - page.offset) refuse("a page reaches past the file's end");
    unexplored_.offset += page.bytes;
    if (header.kind == PageHeader::Kind::dictionary) dictionary_ = page;
    if (header.kind != PageHeader::Kind::data || header.entries == 0) continue;
    unexplored_.first_row += header.entries;
    pages_.push_back(page);
    return true;
  }
  return false;
}

size_t ChunkPages::page_holding(uint64_t row) {
  while (unexplored_.first_row <= row && find_next_page()) continue;
  return std::ranges::upper_bound(pages_, row, {}, &Place::first_row) - pages_.begin() - 1;
}

std::unique_ptr<parquet::PageReader> ChunkPages::fetch(const Place& place) const {
  if (place.offset > file_.size() || place.bytes > file_.size() - place.offset)
    refuse("a page reaches past the file's end");
  file_.will_read(place.offset, place.bytes);
  parquet::ReaderProperties properties(arrow::system_memory_pool());
  properties.set_page_checksum_verification(true);
  return parquet::PageReader::Open(
      std::make_shared<arrow::io::BufferReader>(
          arrow::Buffer::FromString(file_.read_string(place.offset, place.bytes))),
      /*total_num_values=*/1, codec_, properties, column_, always_compressed_);
}

std::shared_ptr<parquet::ColumnReader> ChunkPages::reader_from(size_t page) {
  return parquet::ColumnReader::Make(&column_, std::make_unique<Pager>(*this, page),
                                     arrow::system_memory_pool());
}

}  // namespace sidekey
