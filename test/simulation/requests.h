// The requests that users make of the model's table.
#pragma once

#include "test/simulation/model.h"

namespace sidekey::sim {

Submit make_submit(const std::string& kind, const std::string& request,
                   const std::string& table = table_name);
// Uploads the rows, and gives the request that loads them.
Submit load_request(Client& client, const Rows& rows);
// The indexes are by_a, by_b and by_ba.
Submit build_request(const std::vector<std::string>& indexes);
Submit drop_request(const std::vector<std::string>& indexes);
Submit verify_request(const std::vector<std::string>& indexes);
QueryRequest query_request(const Condition& condition, uint64_t page_rows);

// Whether a verify job found the indexes equal to the table.
bool found_no_difference(const JobStatus& verify);

// The index's checksum on a cluster with no faults, which cuts its tasks differently.
uint64_t undisturbed_checksum(uint64_t rows_variant, const std::string& index);

}  // namespace sidekey::sim
