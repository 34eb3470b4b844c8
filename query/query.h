// A query is answered in pages, and a worker keeps nothing between them. Twins: query.capnp.
#pragma once

#include <functional>
#include <span>

#include "shared/model/catalog.h"
#include "shared/model/value.h"
#include "shared/store/store.h"

namespace sidekey {

// The part of a query that one call takes on.
struct QueryCursor {
  KeyRange range;  // Of the index's keys, or in a scan of the table's.
  // Where rows are fetched for the entries of `range`: the first row key still to fetch.
  std::string first_row;
};

struct QueryRequest {
  std::string where;
  std::vector<std::string> columns;  // Empty for all.
  bool no_index = false;
  std::string use_index;
  bool count_stripes = false;
  uint64_t rows_max = 0;              // For this page; 0 is no limit.
  std::optional<QueryCursor> cursor;  // None for the first page.
};

struct QueryPage {
  // These three are set on the first page only.
  Schema result;  // The answer's columns under their display names, and the table's key.
  std::vector<std::string> indexes;
  uint64_t stripes_total = 0;

  std::string rows;
  std::vector<QueryCursor> remaining;  // They may be asked for in any order, and at once.
  uint64_t rows_read = 0;
  uint64_t stripes_read = 0;
};

QueryPage run_query(Store& store, const Table& table, const QueryRequest& request);

// Calls `visit` with a cell for each of the result's columns, until it returns false.
// Returns whether it got to the end.
bool for_each_row(const Schema& result, std::string_view rows,
                  const std::function<bool(std::span<const Cell>)>& visit);

}  // namespace sidekey
