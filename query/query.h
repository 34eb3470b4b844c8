// A query is answered in pages, and a worker keeps nothing between them but caches.
// Twins: query.capnp.
#pragma once

#include <functional>
#include <span>

#include "query/nomination.h"
#include "shared/columnar/row_range.h"
#include "shared/model/insight.h"
#include "shared/model/value.h"
#include "shared/source/sources.h"

namespace sidekey {

class FileCache;

struct FileRows {
  OutsideFile file;
  std::vector<RowRange> rows;
};

// The part of a query that one call takes on.
struct QueryCursor {
  // In a covered query, which of the index's segments `range` is in. The number after the last
  // stands for the rows changed since. In every other case `range` is of row keys.
  uint32_t segment = 0;
  KeyRange range;
  // On an attached table, one of these is set: the files to scan, or a byte for each file of the
  // segment's listing, which is 0 if that is not in the query's.
  std::vector<FileRows> files;
  std::string live;
};

enum class ResultShape : uint8_t {
  rows,
  count,
  cells,  // As HBase gives them: in key order, with times, under full names, after the row key.
};

// A test of the row key against one as users write it.
struct RowBound {
  Comparison comparison = Comparison::equal;
  std::string key;
  bool prefix = false;
};

// A row must pass the condition, the filter and every bound.
struct QueryRequest {
  std::string where;
  std::vector<std::string> columns;  // Empty for all.
  bool no_index = false;
  std::string use_index;
  bool count_stripes = false;
  uint64_t rows_max = 0;              // For this page; 0 is no limit.
  std::optional<QueryCursor> cursor;  // None for the first page.
  std::string filter;
  std::vector<RowBound> row_bounds;
  ResultShape shape = ResultShape::rows;
  bool explain = false;                     // Give notes instead of rows.
  std::vector<Literal> parameters;          // One for each `?` in `where`.
  std::vector<std::string> quoted_columns;  // Those of `columns` whose letter case must match.
};

struct QueryPage {
  // These three, and `notes`, are set on the first page only.
  Schema result;  // The answer's columns under their display names, and the table's key.
  std::vector<std::string> indexes;
  uint64_t stripes_total = 0;

  std::string rows;
  std::vector<QueryCursor> remaining;  // They may be asked for at once; their rows come in turn.
  uint64_t rows_read = 0;
  uint64_t stripes_read = 0;
  uint64_t matches = 0;
  std::vector<PlanNote> notes;
  uint64_t bytes_read = 0;  // Of the table and its indexes, cached or not.
};

// A scan is cut up for `threads` to share. Sets `shape`, if given.
QueryPage run_query(FileCache& files, const Table& table, int64_t time_ms, uint32_t threads,
                    const QueryRequest& request, QueryShape* shape = nullptr);

// A cell for each of the result's columns; with ResultShape::cells, a time for each too.
struct ResultRow {
  std::vector<Cell> cells;
  std::vector<int64_t> times_ms;
};
// Returns whether to go on.
using RowVisitor = std::function<bool(const ResultRow&)>;

// Returns whether it got to the end.
bool for_each_row(const Schema& result, std::string_view rows, const RowVisitor& visit);

}  // namespace sidekey
