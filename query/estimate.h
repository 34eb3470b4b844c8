// What building some indexes would come to, judged from a sample. Twins: estimate.capnp.
#pragma once

#include "shared/model/catalog.h"
#include "shared/store/file_cache.h"

namespace sidekey {

// A read that takes an EstimateRequest, and gives the Estimates.
inline const std::string estimate_read = "estimate";

struct EstimateRequest {
  std::vector<IndexDef> indexes;
};

struct IndexEstimate {
  uint64_t entries = 0;
  uint64_t raw_bytes = 0;  // Of all keys and values.
  uint64_t bytes = 0;
  uint64_t scratch_bytes = 0;
  uint64_t commonest_entries = 0;      // That share the commonest value of the key's columns.
  std::vector<std::string> quantiles;  // The starts of evenly spaced keys.
};

struct Estimates {
  std::vector<IndexEstimate> indexes;
};

// Refuses a sampled row that does not fit, as the build would.
Estimates estimate_indexes(FileCache& files, const Table& table, int64_t time_ms,
                           const EstimateRequest& request);

}  // namespace sidekey
