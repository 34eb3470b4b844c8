#include "shared/table/table_reader.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "shared/base/text.h"
#include "shared/table/table_file.h"

namespace sidekey {
namespace {

const std::vector<DataFile>& files_of(const std::vector<Layer>& layers) {
  static const std::vector<DataFile> none;
  if (layers.size() > 1) refuse("the table has several layers; use the sidekey that wrote them");
  return layers.empty() ? none : layers[0].files;
}

}  // namespace

TableReader::TableReader(Store& store, const std::vector<Layer>& layers, Selection selection)
    : store_(store), files_(files_of(layers)), selection_(std::move(selection)) {}

TableReader::~TableReader() = default;

TableFile& TableReader::open(size_t file) {
  if (!open_file_ || open_position_ != file) {
    open_file_ = std::make_unique<TableFile>(store_, files_.at(file), selection_);
    open_position_ = file;
  }
  return *open_file_;
}

void TableReader::read_stripe(TableFile& file, uint32_t stripe) {
  file.read(stripe, batch_);
  ++stripes_read_;
}

uint32_t TableReader::first_row_from(std::string_view key) const {
  const auto rows = std::views::iota(uint32_t{0}, static_cast<uint32_t>(batch_.size()));
  const auto before = [&](uint32_t row) { return batch_.keys.text(row) < key; };
  return std::ranges::partition_point(rows, before) - rows.begin();
}

void TableReader::scan(const KeyRange& range, const BatchVisitor& visit) {
  for (size_t i = file_holding(files_, range.start);
       i < files_.size() && !range.ends_before(files_[i].first_key); ++i) {
    TableFile& file = open(i);
    for (uint32_t stripe = file.stripe_holding(range.start);
         stripe < file.stripes().size() && !range.ends_before(file.stripes()[stripe].first_key);
         ++stripe) {
      read_stripe(file, stripe);
      const uint32_t first = first_row_from(range.start);
      const size_t end = range.end.empty() ? batch_.size() : first_row_from(range.end);
      if (first >= end) continue;
      rows_.resize(end - first);
      std::ranges::iota(rows_, first);
      if (!visit(batch_, rows_)) return;
    }
  }
}

void TableReader::fetch(std::span<const std::string_view> keys, const BatchVisitor& visit) {
  while (!keys.empty()) {
    TableFile& file = open(file_holding(files_, keys[0]));
    read_stripe(file, file.stripe_holding(keys[0]));
    rows_.clear();
    for (const std::string_view key : keys) {
      const uint32_t row = first_row_from(key);
      if (row == batch_.size() || batch_.keys.text(row) != key) break;
      rows_.push_back(row);
    }
    if (rows_.empty())
      fail(ErrorKind::corrupt, "an index names the row {}, which the table lacks; run verify",
           quote(keys[0]));
    keys = keys.subspan(rows_.size());
    if (!visit(batch_, rows_)) return;
  }
}

std::vector<KeyRange> TableReader::split(size_t count) {
  const uint64_t rows_per_range = (total_rows(files_) / count) + 1;
  std::vector<std::string> cuts;
  uint64_t rows_before = 0;
  for (size_t i = 0; i < files_.size(); ++i) {
    for (const Stripe& stripe : open(i).stripes()) {
      if (rows_before >= (cuts.size() + 1) * rows_per_range) cuts.push_back(stripe.first_key);
      rows_before += stripe.rows;
    }
  }
  return ranges_between(cuts);
}

uint64_t TableReader::count_stripes() {
  uint64_t stripes = 0;
  for (size_t i = 0; i < files_.size(); ++i) stripes += open(i).stripes().size();
  return stripes;
}

}  // namespace sidekey
