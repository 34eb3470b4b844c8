// Choosing the indexes that nominate a query's rows, by estimated cost.
#pragma once

#include "indexes/global/narrowing.h"
#include "shared/table/table_view.h"

namespace sidekey {

struct IndexUse {
  const Index* index;
  std::vector<KeyRange> ranges;
  // Cells may have expired since its entries were made, so it cannot answer by itself.
  bool may_be_expired = false;
};

// Every matching row is in some use's ranges, or has changed since that index's version.
struct Nomination {
  std::vector<IndexUse> uses;  // None for a scan.
  bool covered = false;
  double entries = 0;
  double cost = 0;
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
  const Selection& selection;
  bool may_cover;     // Off when rows must come in key order, or with their cells' times.
  double scan_share;  // Of the table, after the predicate's bounds on the row key.
};

// The cheapest way to find the rows.
Nomination choose_access(const AccessQuestion& question);
// Refuses an index that is not ACTIVE.
Nomination force_index(const AccessQuestion& question, const Index& index);

// `order` is the option that took the choice away, if one did.
std::vector<PlanNote> explain_access(const AccessQuestion& question, const Nomination& chosen,
                                     std::string_view order);

}  // namespace sidekey
