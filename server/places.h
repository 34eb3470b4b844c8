// Where a process keeps its files, and what it may reach besides.
#pragma once

#include <functional>

#include "server/options.h"

namespace sidekey {

// The store that the options name; else the one on S3 that the data directory was made with; else
// the one inside that directory.
std::unique_ptr<Store> open_own_store(const PlaceOptions& place);

// Commands with no server share a data directory, so their sorted runs need not travel to S3.
std::unique_ptr<Store> with_runs_nearby(const PlaceOptions& place, std::unique_ptr<Store> store);

// So that later commands on the data directory need not name a store on S3 again.
void remember_store(const PlaceOptions& place, const Store& store);

// What a worker reads and writes through, with one cache for all of it that is remote.
struct WorkerPlaces {
  std::shared_ptr<Sources> sources;
  // Is given the master's store, which the worker's own options outrank.
  std::function<std::unique_ptr<Store>(const std::string& uri)> open_store;
};

WorkerPlaces worker_places(const WorkerOptions& options, Reach reach);

// Creates the directory, unless its name is empty, and returns it.
std::filesystem::path prepared_scratch(const std::filesystem::path& directory);

}  // namespace sidekey
