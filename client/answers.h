// A query's answer, as rows for a front end.
#pragma once

#include <chrono>

#include "client/client.h"
#include "client/listing.h"
#include "query/query.h"

namespace sidekey {

class RowSink {
 public:
  virtual ~RowSink() = default;

  virtual void start(const std::vector<ColumnDef>& columns) = 0;
  virtual void row(std::span<const Cell> cells) = 0;
  // An answer that is sidekey's own words, which may name settings, and not a user's rows.
  virtual void listing(const Listing& listing) = 0;
};

QueryRequest request_for(const Select& select);

// Runs a query and gives `sink` its rows, its count or its plan, as the request has it. Returns
// what it took to read them.
QueryPage read_answer(Client& client, const std::string& table, QueryRequest request,
                      std::optional<uint64_t> limit, RowSink& sink);

// One JSON object.
std::string stats_json(const QueryPage& summary, std::chrono::duration<double, std::milli> elapsed);

}  // namespace sidekey
