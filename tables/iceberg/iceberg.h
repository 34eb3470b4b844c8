// Apache Iceberg's tables, in format versions 1 to 3.
#pragma once

#include "tables/table_address.h"
#include "tables/table_snapshot.h"

namespace sidekey {

bool is_iceberg(Sources& sources, const TableAddress& address);
Attachment describe_iceberg(FileCache& files, const TableAddress& address);
std::unique_ptr<TableSnapshot> open_iceberg(const Table& table, int64_t time_ms, uint64_t version);

}  // namespace sidekey
