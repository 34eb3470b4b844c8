// What clients make of a table's profile.
#pragma once

#include "client/listing.h"
#include "shared/rpc/messages.h"

namespace sidekey {

// The job that profiles `columns`, or with none the whole table. GetInsight then gives the result.
Submit profile_submit(const std::string& table, const std::vector<std::string>& columns = {});

Listing list_profile(const Table& table, const TableProfile& profile);

// Null if the column, by its full name, has not been profiled.
const ColumnProfile* find_profile(const TableInsight& insight, std::string_view column);

// Why `shards` shards by `column` would be uneven, if the profile says so. With 0 for `shards`, it
// judges for a typical number.
std::optional<std::string> shard_skew_warning(const TableInsight& insight, std::string_view column,
                                              uint32_t shards);

}  // namespace sidekey
