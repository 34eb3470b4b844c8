#pragma once

#include <unordered_map>

#include "shared/model/cell_codec.h"
#include "shared/store/sst.h"
#include "shared/table/column.h"
#include "shared/table/stripe.h"

namespace sidekey {

// Reads the selected cells of one table file's stripes.
class TableFile {
 public:
  // `selection` must outlive it.
  TableFile(Store& store, const DataFile& file, const Selection& selection);

  [[nodiscard]] const std::vector<Stripe>& stripes() const { return stripes_; }
  // The stripe where `key` is or would be.
  [[nodiscard]] uint32_t stripe_holding(std::string_view key) const;

  void read(uint32_t stripe, Batch& batch);

 private:
  bool read_page(uint32_t stripe, PageKind kind, std::string_view name, Form form, Column& column);
  void decode_current_page(uint32_t stripe, Column& column);
  void read_rare_columns(uint32_t stripe, std::string_view family, Batch& batch);
  void read_rest(uint32_t stripe, Column& rest);

  std::string name_;
  SstReader sst_;
  std::vector<Stripe> stripes_;
  const Selection& selection_;
  std::unordered_map<std::string_view, size_t> positions_;  // In the selection, by column name.
  Column page_;
};

}  // namespace sidekey
