#include "shared/model/batch.h"

#include <array>
#include <numeric>

namespace sidekey {

Rows first_rows(size_t count) {
  static const std::array<uint32_t, page_rows_max> all = [] {
    std::array<uint32_t, page_rows_max> rows{};
    std::ranges::iota(rows, 0);
    return rows;
  }();
  return Rows(all).first(count);
}

}  // namespace sidekey
