// Choosing the global or table indexes that nominate a query's rows, by estimated cost.
#pragma once

#include "indexes/global/narrowing.h"
#include "shared/model/value_test.h"
#include "shared/table/table_view.h"

namespace sidekey {

struct IndexUse {
  const Index* index;
  std::vector<KeyRange> ranges;
};

// Every matching row is in some use's ranges, or has changed since that index's version.
struct Nomination {
  std::vector<IndexUse> uses;  // None for a scan.
  bool covered = false;
  double entries = 0;
  double cost = 0;
  bool prunes = true;  // A table index may be read whole.
};

// What --explain says of one index, or of the scan. Twin: query.capnp.
struct PlanNote {
  std::string path;
  bool used = false;
  std::string reason;
};

struct AccessQuestion {
  const Table& table;
  TableView view;
  const Predicate& predicate;
  const ValueTest& test;
  const Selection& selection;
  bool may_cover;            // Off when rows must come in key order, or with their cells' times.
  uint64_t rows;             // In the table, about.
  double scan_share;         // Of the table, after the predicate's bounds on the row key.
  bool scan_prunes = false;  // Partitions or zone indexes would spare a scan some rows.

  [[nodiscard]] uint64_t changed_rows(const Index& index) const {
    return view.after(index.data.version()).stored_rows();
  }
  // Whether cells may have expired since the index's entries were made.
  [[nodiscard]] bool may_be_expired(const Index& index) const {
    return view.may_have_expired_since(index.data.time_ms);
  }
};

// The cheapest way to find the rows.
Nomination choose_access(const AccessQuestion& question);
// Refuses a table index that cannot answer by itself.
Nomination force_index(const AccessQuestion& question, const Index& index);

// `order` says what took the choice away, if anything did.
std::vector<PlanNote> explain_access(const AccessQuestion& question, const Nomination& chosen,
                                     std::string_view order);

}  // namespace sidekey
