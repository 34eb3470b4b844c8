#pragma once

#include <deque>

#include "cli/client.h"
#include "query/query.h"

namespace sidekey {

// The client's side of a query: asks for pages, several at a time, on one revision of the table.
class PagedQuery {
 public:
  // Reads the first page. A `revision` of 0 is the newest.
  PagedQuery(Client& client, std::string table, uint64_t revision, QueryRequest request);

  // The first page, whose counts grow to cover all that have been read.
  [[nodiscard]] const QueryPage& summary() const { return summary_; }

  // Calls `visit` for each row until it returns false. Call it once.
  void for_each(const std::function<bool(std::span<const Cell>)>& visit);

 private:
  uint64_t ask(const std::optional<QueryCursor>& cursor);
  QueryPage receive(uint64_t request);

  Client& client_;
  std::string table_;
  uint64_t revision_;
  QueryRequest request_;
  QueryPage summary_;
};

}  // namespace sidekey
