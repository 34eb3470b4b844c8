#pragma once

#include "cli/client.h"
#include "cli/row_printer.h"
#include "query/query.h"

namespace sidekey {

// Runs a query and prints its rows, its count or its plan, as the request has it. Returns what it
// took to read them.
QueryPage print_query(Client& client, const std::string& table, QueryRequest request,
                      std::optional<uint64_t> limit, OutputFormat format);

}  // namespace sidekey
