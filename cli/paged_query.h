#pragma once

#include "cli/client.h"
#include "query/query.h"

namespace sidekey {

// The client's side of a query: asks for pages, several at a time, on one revision of the table.
class PagedQuery {
 public:
  // Reads the first page, from the newest revision.
  PagedQuery(Client& client, std::string table, QueryRequest request);

  // The first page, whose counts grow to cover all that have been read.
  [[nodiscard]] const QueryPage& summary() const { return summary_; }

  // Calls `visit` for each row until it returns false. Call it once.
  void for_each(const RowVisitor& visit);
  // Reads all pages instead, and returns how many rows match.
  uint64_t count();

 private:
  void start();
  [[nodiscard]] bool may_start_over(const Error& error) const;
  void read_pages(const RowVisitor& visit);
  uint64_t ask(const std::optional<QueryCursor>& cursor);
  QueryPage receive(uint64_t request);

  Client& client_;
  std::string table_;
  uint64_t revision_ = 0;
  int64_t time_ms_ = 0;
  QueryRequest request_;
  int starts_ = 0;
  bool rows_have_left_ = false;
  QueryPage summary_;
};

}  // namespace sidekey
