#pragma once

#include <memory>

#include "tables/layered/row_marks.h"
#include "tables/layered/table_file.h"

namespace sidekey {

// A position among one layer's rows. It reads a page only when something in it is asked for.
class LayerCursor {
 public:
  // All four must outlive it. It stands nowhere until seek() or find().
  LayerCursor(FileCache& files, const Layer& layer, const Selection& selection,
              uint64_t& stripes_read)
      : files_(files),
        layer_(layer),
        selection_(selection),
        stripes_read_(stripes_read),
        loaded_(selection.columns.size()) {
    batch_.columns.resize(selection.columns.size());
  }

  // To the first row from `key` on.
  void seek(std::string_view key);
  // Returns whether the layer has the row; only then is the position of any use.
  bool find(std::string_view key);
  void next_row();
  void next_stripe();

  [[nodiscard]] bool done() const { return file_number_ == layer_.files.size(); }
  [[nodiscard]] const Layer& layer() const { return layer_; }
  [[nodiscard]] const Stripe& stripe() const { return file_->stripes()[stripe_]; }
  [[nodiscard]] uint32_t row() const { return row_; }
  // Valid until the cursor moves.
  std::string_view key() { return row_ == 0 ? stripe().first_key : keys().text(row_); }
  RowMarks marks();

  [[nodiscard]] int64_t oldest_ms() const {
    return stripe().oldest_ms == 0 ? layer_.time_ms : stripe().oldest_ms;
  }

  // These are of the whole stripe. A column's cells may be deleted ones, and `rest` has times.
  const Column& keys();
  const Column& column(size_t position);
  const Column& rest();
  // Holds what the three above have read.
  [[nodiscard]] const Batch& batch() const { return batch_; }

 private:
  void enter(size_t file, uint32_t stripe);
  void open(size_t file);
  [[nodiscard]] bool must_read(uint64_t& loaded_visit);
  uint32_t first_row_from(std::string_view key);

  FileCache& files_;
  const Layer& layer_;
  const Selection& selection_;
  uint64_t& stripes_read_;

  size_t file_number_ = 0;
  std::unique_ptr<TableFile> file_;
  uint32_t stripe_ = 0;
  uint32_t row_ = 0;

  // Rises with each stripe entered. A page is loaded when its number below is this one.
  uint64_t visit_ = 0;
  uint64_t counted_ = 0;
  uint64_t keys_loaded_ = 0;
  uint64_t marks_loaded_ = 0;
  uint64_t rest_loaded_ = 0;
  std::vector<uint64_t> loaded_;
  Batch batch_;
  Column marks_;
};

}  // namespace sidekey
