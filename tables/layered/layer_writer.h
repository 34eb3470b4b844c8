#pragma once

#include <functional>
#include <optional>
#include <span>

#include "shared/model/batch.h"
#include "shared/model/limits.h"
#include "shared/store/sst_writer.h"
#include "tables/layered/row_marks.h"
#include "tables/layered/stripe.h"

namespace sidekey {

// The same columns, with presence_column after them.
std::vector<ColumnDef> with_presence_column(std::vector<ColumnDef> columns);

// Cuts rows into stripes, and stripes into table files. Its memory follows the cells of one
// stripe, however many columns the table has.
class LayerWriter {
 public:
  LayerWriter(FileSink& store, std::span<const ColumnDef> columns,
              std::function<std::string()> new_name, size_t file_bytes_max = 128 * mebibyte);

  // REQUIRES: keys ascend; no column comes twice; the row has a cell or deletes a family.
  void add(std::string_view key, std::span<const RowCell> cells, RowMarks deleted = 0);
  std::vector<DataFile> finish();

 private:
  // The cells that one column has in the open stripe, without gaps.
  struct Gathered {
    uint32_t column = 0;
    std::vector<uint32_t> rows;
    Column cells;
  };

  Gathered& gathered_for(uint32_t column);
  void write_stripe();
  void write_page(PageKind kind, std::string_view name, const Column& column);
  void write_column_page(const Gathered& gathered);
  void write_sparse_page(std::string_view family, std::span<const Gathered* const> rare);
  void finish_file();

  FileSink& store_;
  std::span<const ColumnDef> columns_;
  std::function<std::string()> new_name_;
  size_t file_bytes_max_;

  Stripe stripe_;
  Column keys_;
  Column marks_{.form = Form::word};
  size_t stripe_bytes_ = 0;
  std::vector<Gathered> gathered_;  // The first `gathered_count_` are in use.
  size_t gathered_count_ = 0;
  std::vector<uint32_t> gathered_position_;  // By column; stale unless that entry agrees.
  Column padded_;
  std::string page_;

  std::unique_ptr<SstWriter> file_;
  std::vector<Stripe> stripes_;
  size_t file_bytes_ = 0;
  std::vector<DataFile> files_;
};

}  // namespace sidekey
