// The requests that users make. Those that name no table are for the model's.
#pragma once

#include "test/simulation/model.h"

namespace sidekey::sim {

// A Write before it is encoded. An empty text deletes its cell.
struct Change {
  std::vector<std::string> columns;
  std::map<std::string, TextRow> rows;
  bool deletes_rows = false;
  std::vector<std::string> deleted_families;
};

// In place of an index's name, it leaves the choice to the planner.
inline const std::string any_index = "*";

// It is yet to be stamped.
Write write_request(const std::string& table, const Change& change);
// Queries through that index, or by a scan if the name is empty, and checks that it went that way.
Answer query_through(
    Client& client, const std::string& table, const std::string& index, QueryRequest request,
    const std::function<void()>& after_each_page = [] {});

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
