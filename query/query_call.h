#pragma once

#include "query/page_writer.h"

namespace sidekey {

// The making of one page.
struct QueryCall {
  FileCache& files;
  const QueryRequest& request;
  const QueryPlan& plan;
  uint32_t threads;  // That a scan may be cut up for.
  QueryPage& page;
  PageWriter writer;

  // Work that is handed back runs side by side, but a small limit may not need all of it.
  [[nodiscard]] bool wants_few_rows() const {
    return request.rows_max > 0 && request.rows_max <= 1024;
  }

  // Lets a scan skip the other columns of rows that do not match. None where it tests the key.
  [[nodiscard]] std::optional<StripeTest> stripe_test() {
    Filter& filter = writer.filter();
    if (filter.tests_row_key()) return std::nullopt;
    return StripeTest{.columns = filter.columns(),
                      .has_match = [&filter](const Batch& batch, size_t rows) {
                        return filter.matches_any(batch, rows);
                      }};
  }
};

}  // namespace sidekey
