#pragma once

#include <chrono>

#include "cli/client.h"
#include "cli/row_printer.h"
#include "query/query.h"

namespace sidekey {

class RowSink {
 public:
  virtual ~RowSink() = default;
  virtual void start(const std::vector<ColumnDef>& columns) = 0;
  virtual void row(std::span<const Cell> cells) = 0;
};

// Runs a query and gives `sink` its rows, its count or its plan, as the request has it. Returns
// what it took to read them.
QueryPage read_answer(Client& client, const std::string& table, QueryRequest request,
                      std::optional<uint64_t> limit, RowSink& sink);
// The same, to stdout.
QueryPage print_query(Client& client, const std::string& table, QueryRequest request,
                      std::optional<uint64_t> limit, OutputFormat format);

std::string stats_json(const QueryPage& summary, std::chrono::duration<double, std::milli> elapsed);

}  // namespace sidekey
