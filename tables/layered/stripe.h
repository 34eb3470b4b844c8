// How a table file's SST entries are keyed, and its directory. docs/formats.md has the layout.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "shared/store/sst_reader.h"

namespace sidekey {

constexpr uint8_t table_format_version = 1;

// Stored: never reuse a value.
enum class PageKind : char {
  row_keys = 0,
  column = 1,     // Named family:qualifier.
  sparse = 2,     // Named by its family; holds each row's rare cells.
  row_marks = 3,  // Only in a stripe that has deletes.
};

// A stripe's pages are neighbours, so one read can fetch a whole row.
std::string page_key(uint32_t stripe, PageKind kind, std::string_view name = {});

struct Stripe {
  std::string first_key;
  std::string last_key;
  uint32_t rows = 0;
  bool has_deletes = false;
  // The span of its cells' times. Both are 0 when every cell has its layer's time.
  int64_t oldest_ms = 0;
  int64_t newest_ms = 0;
};

std::string encode_directory(const std::vector<Stripe>& stripes);
std::vector<Stripe> decode_directory(std::string_view bytes, const std::string& file);

}  // namespace sidekey
