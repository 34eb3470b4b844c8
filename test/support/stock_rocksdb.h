// SST files through RocksDB with its default options, and none of sidekey's code.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace sidekey::test {

using Entries = std::vector<std::pair<std::string, std::string>>;

// Ingests the files into a new database, compacts it, and iterates it.
Entries ingest(const std::vector<std::string>& paths);
Entries ingest_directory(const std::string& directory);

// REQUIRES: keys ascend.
void write_sst(const std::string& path, const Entries& entries);

}  // namespace sidekey::test
