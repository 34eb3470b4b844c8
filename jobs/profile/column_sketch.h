// A summary of one column's cells, in bounded memory. Sketches of parts merge into that of the
// whole.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <span>

#include "shared/model/batch.h"
#include "shared/model/insight.h"
#include "shared/model/limits.h"

namespace sidekey {

// Up to a thousand different values are counted exactly. Past that, the cardinality comes from a
// HyperLogLog, and only the commonest values keep their counts (the Misra-Gries rule).
class ColumnSketch {
 public:
  static constexpr size_t memory_bytes_max = 256 * kibibyte;

  explicit ColumnSketch(ColumnDef column) : column_(std::move(column)) {}

  void add(const Column& cells, std::span<const uint32_t> rows);
  [[nodiscard]] std::string serialise() const;
  // Adds what another sketch of the same column has seen.
  void merge(std::string_view serialised);

  [[nodiscard]] ColumnProfile profile() const;

 private:
  // A word, or the start of some bytes, in the order of the values.
  using Value = std::pair<int64_t, std::string>;
  struct Counter {
    uint64_t rows = 0;
    std::optional<Value> value;
  };

  [[nodiscard]] bool is_exact() const { return registers_.empty(); }
  void widen_range(int64_t word, std::string_view bytes);
  void note_hash(uint64_t hash);
  void give_up_exactness();
  void drop_rare_values();
  [[nodiscard]] std::string format(const Value& value) const;

  ColumnDef column_;
  uint64_t present_ = 0;
  uint64_t bytes_ = 0;
  std::optional<std::pair<Value, Value>> range_;
  boost::unordered_flat_map<uint64_t, Counter> counters_;  // By the value's hash.
  std::string registers_;
};

}  // namespace sidekey
