// The little of a Parquet page's header that tells where the next page starts. The library cannot
// give that without reading the page too.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sidekey {

struct PageHeader {
  enum class Kind : uint8_t { data, dictionary, other };

  Kind kind = Kind::other;
  uint64_t bytes = 0;    // Of the header and the page together.
  uint64_t entries = 0;  // Of a data page.
};

// Nothing unless `bytes` start with a whole header.
std::optional<PageHeader> read_page_header(std::string_view bytes);

}  // namespace sidekey
