// A table of every type's most awkward values. Their order is written out rather than computed, so
// a model needs no arithmetic of its own.
#pragma once

#include "test/support/parquet.h"
#include "test/support/sandbox.h"

namespace sidekey::test {

struct RankedValue {
  std::string text;
  int rank;  // Equal for equal values, and ascending with them.
};

constexpr int missing_rank = -1;

struct AwkwardColumn {
  std::string name;
  std::string type;
  bool quoted;                        // Whether its literals need quotes.
  std::vector<RankedValue> literals;  // What it can hold, and values between and beyond those.
  std::vector<RankedValue> cells;     // One for each row.

  [[nodiscard]] Text cell(size_t row) const {
    return cells[row].rank == missing_rank ? Text() : cells[row].text;
  }
};

// Loads the table `t`, with the row key `id`.
class AwkwardTable {
 public:
  AwkwardTable(const Sandbox& sandbox, size_t rows, uint32_t seed);

  static constexpr size_t id_size = 5;
  static std::string id(size_t row);

  [[nodiscard]] size_t rows() const { return columns_[0].cells.size(); }
  [[nodiscard]] const std::vector<AwkwardColumn>& columns() const { return columns_; }
  [[nodiscard]] const AwkwardColumn& column(const std::string& name) const;
  // As a query for `id` and then `names` prints it.
  [[nodiscard]] std::string csv_line(size_t row, const Words& names) const;

 private:
  std::vector<AwkwardColumn> columns_;
};

}  // namespace sidekey::test
