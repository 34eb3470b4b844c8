// Delta Lake's tables, as its PROTOCOL.md describes them.
#pragma once

#include "tables/table_address.h"
#include "tables/table_snapshot.h"

namespace sidekey {

bool is_delta(Sources& sources, const TableAddress& address);
Attachment describe_delta(FileCache& files, const TableAddress& address);
std::unique_ptr<TableSnapshot> open_delta(const Table& table, int64_t time_ms, uint64_t version);

}  // namespace sidekey
