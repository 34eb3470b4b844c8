// Where a process keeps its files, and what it may reach besides, as its options say.
#pragma once

#include <filesystem>

#include "cli/command.h"
#include "shared/source/guarded_sources.h"

namespace sidekey {

// `what` is the help for --store itself.
std::vector<Option> with_store_options(std::vector<Option> own, const std::string& what);

// That of --store; else the one on S3 that the data directory was made with; else its own.
std::unique_ptr<Store> open_store(const Arguments& arguments);
// Commands with no server share a data directory, so their sorted runs need not travel to S3.
std::unique_ptr<Store> with_runs_nearby(const Arguments& arguments, std::unique_ptr<Store> store);
// So that later commands on the data directory need not name a store on S3 again.
void remember_store(const Arguments& arguments, const Store& store);

// What a worker reads and writes through, with one cache for all of it that is remote.
struct WorkerPlaces {
  std::shared_ptr<Sources> sources;  // With the [source.NAME] sections of the config file.
  // Is given the master's store, which --store and its settings outrank.
  std::function<std::unique_ptr<Store>(const std::string& uri)> open_store;
};
WorkerPlaces worker_places(const Arguments& arguments, Reach reach, uint64_t memory_bytes);

// That of --scratch, which is created; else empty.
std::filesystem::path scratch_directory(const Arguments& arguments);

}  // namespace sidekey
