// Parts of a whole in a listing, from 0 to 1.
#pragma once

#include <algorithm>

#include "client/listing.h"

namespace sidekey {

constexpr uint8_t share_digits = 4;

inline ColumnDef share_column(std::string name) {
  return {
      .name = std::move(name),
      .type = {.kind = TypeKind::decimal, .precision = share_digits + 1, .scale = share_digits}};
}

inline Cell share_cell(uint64_t part, uint64_t whole) {
  constexpr uint64_t units = 10'000;
  return number_cell(((part * units) + (whole / 2)) / std::max<uint64_t>(whole, 1));
}

}  // namespace sidekey
