#include "coordinator/core/usage.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

namespace sidekey {

TEST_CASE("a flood of cheap shapes leaves the costly one, until that is long past") {
  TableUsage usage;
  const auto add = [&](const std::string& column, uint64_t bytes, int64_t time_ms) {
    add_usage(usage, {.queries = 1,
                      .shapes = {{.shape = {.equal = {column}},
                                  .queries = 1,
                                  .bytes_read = bytes,
                                  .last_ms = time_ms}}});
  };
  const auto has_costly = [&] {
    return std::ranges::contains(usage.shapes, QueryShape{.equal = {"costly"}}, &ShapeUsage::shape);
  };
  add("costly", 1'000'000, 0);
  for (int i = 0; i < 200; ++i) add(std::to_string(i), 1000, 0);
  CHECK(usage.shapes.size() == shapes_kept);
  CHECK(usage.queries == 201);
  CHECK(has_costly());

  constexpr int64_t month_ms = 30LL * 86'400'000;
  for (int i = 0; i < 200; ++i) add(std::to_string(i), 1000, month_ms);
  CHECK(!has_costly());
}

}  // namespace sidekey
