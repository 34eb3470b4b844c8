// What the planner asks of indexes, and the costs by which it compares their answers.
#pragma once

#include "tables/table_snapshot.h"

namespace sidekey {

// Costs are rough nanoseconds on a local disk; only their ratios matter.
constexpr double page_cost = 4000;
constexpr double nominated_entry_cost = 250;
// So few entries are cheap in any table, and estimates mean little.
constexpr double few_entries = 256;

struct AccessQuestion {
  const Table& table;
  const TableSnapshot& snapshot;
  const Predicate& predicate;
  const ValueTest& test;
  const Selection& selection;
  Selection tested;          // The columns that the predicate reads.
  bool may_cover;            // Off when rows must come in key order, or with their cells' times.
  uint64_t rows;             // In the table, about.
  double scan_share;         // Of the table, after the predicate's bounds on the row key.
  bool scan_prunes = false;  // Partitions or zone indexes would spare a scan some rows.
  // It may list the table's files, so it is asked only of an index that could serve.
  std::function<UnseenFiles(const Index&)> unseen_files;

  // As far as the catalog knows.
  [[nodiscard]] uint64_t changed_rows(const Index& index) const {
    return snapshot.rows_changed_after(index.data.version()).value_or(0);
  }
  // Whether cells may have expired since the index's entries were made.
  [[nodiscard]] bool may_be_expired(const Index& index) const {
    return snapshot.may_have_expired_since(index.data.time_ms);
  }

  [[nodiscard]] double fetch_cost(double fetched_rows) const;
  // Of looking among the rows that changed since the index was made, and the files that came.
  [[nodiscard]] double changed_cost(const Index& index) const;
  [[nodiscard]] double scan_cost(double matches) const;
};

// One way to find rows through one index.
struct AccessPath {
  enum class Merit : uint8_t {
    none,       // It is taken only if the user insists.
    by_cost,    // It is taken if it costs less than a scan.
    over_scan,  // Its kind knows it to be better than a scan.
  };

  const Index* index = nullptr;
  std::vector<KeyRange> ranges;  // Of its entries, if its kind reads by ranges.
  bool covered = false;          // Its entries answer the query, and no row is fetched.
  double entries = 0;
  double cost = 0;
  Merit merit = Merit::none;
};

// As in "about 12 entries".
std::string about_entries(double entries);
// For the end of a reason in EXPLAIN. Empty if the index is up to date.
std::string describe_changed_rows(const AccessQuestion& question, const Index& index);

}  // namespace sidekey
