// Finding out what kind of table a user has named.
#pragma once

#include "shared/model/catalog.h"
#include "shared/store/file_cache.h"

namespace sidekey {

// Twin: tables.capnp.
struct TableAddress {
  std::string uri;       // With a catalog, the table's name in it.
  std::string catalog;   // Its URL.
  std::string snapshot;  // Empty to follow the table.
};

// Whether it is of a table that has a log of its own. It reads little or none of that log.
bool has_own_log(Sources& sources, const TableAddress& address);

// What the table's log says of it. Nothing for plain files.
std::optional<Attachment> describe_logged_table(FileCache& files, const TableAddress& address);

// A table with no name and no index.
Table table_on(Attachment attachment);

}  // namespace sidekey
