#include "jobs/load/ordered_rows.h"

#include <algorithm>

#include "jobs/load/piece_reader.h"
#include "jobs/load/row_writer.h"
#include "shared/codec/wire.h"

namespace sidekey {
namespace {

constexpr uint64_t probed_rows = 1000;
constexpr uint64_t piece_rows_min = 20'000;

class OrderCheck {
 public:
  // Returns whether the keys still ascend.
  bool add(std::string_view key) {
    if (count_++ == 0)
      order_.first = key;
    else
      order_.ascends = order_.last < key;
    order_.last = key;
    return order_.ascends;
  }

  [[nodiscard]] uint64_t count() const { return count_; }
  // Empty if every row was bad.
  [[nodiscard]] std::string summary() const { return count_ == 0 ? "" : encode(order_); }

 private:
  KeyOrder order_;
  uint64_t count_ = 0;
};

}  // namespace

bool is_worth_probing(const Phase& reading) {
  return !reading.tasks.empty() && reading.rows / reading.tasks.size() >= piece_rows_min;
}

bool is_in_order(const Phase& phase) {
  std::vector<KeyOrder> pieces;
  for (const Task& task : phase.tasks)
    if (const std::string& summary = result_of(task).summary; !summary.empty())
      pieces.push_back(decode<KeyOrder>(summary));
  std::ranges::sort(pieces, {}, &KeyOrder::first);
  const auto overlap = [](const KeyOrder& a, const KeyOrder& b) { return a.last >= b.first; };
  return std::ranges::all_of(pieces, &KeyOrder::ascends) &&
         std::ranges::adjacent_find(pieces, overlap) == pieces.end();
}

TaskResult probe_piece(const LoadSpec& spec, const LoadPlan& plan, const LoadPiece& piece,
                       TaskContext& context) {
  OrderCheck order;
  read_piece(spec, plan, piece, context, [&](const TableRow& row) {
    return order.add(row.key) && order.count() < probed_rows;
  });
  return {.summary = order.summary()};
}

TaskResult copy_piece(const LoadSpec& spec, const LoadPlan& plan, const LoadPiece& piece,
                      TaskContext& context) {
  OrderCheck order;
  TableRowWriter writer(plan.schema, context);
  auto result = read_piece(spec, plan, piece, context, [&](const TableRow& row) {
    if (!order.add(row.key)) return false;
    writer.add(row.key, row.cells);
    return true;
  });
  if (!result) return {.summary = order.summary()};
  result->files.append_range(writer.finish());
  result->summary = order.summary();
  return std::move(*result);
}

}  // namespace sidekey
