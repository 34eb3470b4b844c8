#include "coordinator/core/usage.h"

#include <algorithm>

namespace sidekey {
namespace {

// The bytes read, halved for each day without a query, so that a shape which was costly long ago
// makes room in the end.
uint64_t recent_cost(const ShapeUsage& usage, int64_t now_ms) {
  constexpr int64_t day_ms = 86'400'000;
  return usage.bytes_read >> std::clamp<int64_t>((now_ms - usage.last_ms) / day_ms, 0, 63);
}

void add_shape(std::vector<ShapeUsage>& shapes, const ShapeUsage& more) {
  const auto known = std::ranges::find(shapes, more.shape, &ShapeUsage::shape);
  if (known != shapes.end()) {
    known->queries += more.queries;
    known->bytes_read += more.bytes_read;
    known->rows_matched += more.rows_matched;
    known->last_ms = std::max(known->last_ms, more.last_ms);
    return;
  }
  // A new shape always displaces an old one. Otherwise its cost could never start to add up.
  if (shapes.size() >= shapes_kept)
    shapes.erase(std::ranges::min_element(
        shapes, {}, [&](const ShapeUsage& each) { return recent_cost(each, more.last_ms); }));
  shapes.push_back(more);
}

}  // namespace

void add_usage(TableUsage& total, const TableUsage& more) {
  total.queries += more.queries;
  for (const ShapeUsage& shape : more.shapes) add_shape(total.shapes, shape);
  for (const auto& [name, index] : more.indexes) {
    IndexUsage& sum = total.indexes[name];
    sum = {.hits = sum.hits + index.hits, .last_ms = std::max(sum.last_ms, index.last_ms)};
  }
}

void forget_shapes_helped_by(TableUsage& usage, const IndexDef& index) {
  if (index.key.empty()) return;
  const std::string& leading = index.key[0].column.name;
  std::erase_if(usage.shapes, [&](const ShapeUsage& each) {
    return std::ranges::contains(each.shape.equal, leading) ||
           std::ranges::contains(each.shape.range, leading);
  });
}

void forget_dropped_indexes(TableUsage& usage, const Table& table) {
  std::erase_if(usage.indexes,
                [&](const auto& each) { return !table.indexes.contains(each.first); });
}

}  // namespace sidekey
