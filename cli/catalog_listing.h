// Tables and indexes as `tables` and `show` list them.
#pragma once

#include <map>
#include <span>

#include "cli/listing.h"
#include "shared/model/insight.h"

namespace sidekey {

Listing list_tables(std::span<const Table> tables);

struct IndexListingOptions {
  bool brief = false;  // Cuts sampled split keys short.
  // By index. An attached table's are not in the catalog, and stay missing unless they are given.
  std::map<std::string, uint64_t> changed_rows;
  TableUsage usage;
};

Listing list_indexes(const Table& table, const IndexListingOptions& options = {});

// The rows in each partition of a global index, shard of a table index, or file of a zone index.
std::vector<uint64_t> partition_sizes(const Index& index);

uint64_t index_bytes(const Index& index);

// The display names, with commas between them.
std::string format_columns(const Schema& schema, std::span<const ColumnDef> columns);

}  // namespace sidekey
