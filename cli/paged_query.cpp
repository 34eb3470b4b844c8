#include "cli/paged_query.h"

#include <deque>
#include <ranges>

#include "query/reads.h"
#include "shared/codec/wire.h"

namespace sidekey {
namespace {

constexpr size_t pages_ahead_max = 8;

}  // namespace

PagedQuery::PagedQuery(Client& client, std::string table, QueryRequest request)
    : client_(client),
      table_(std::move(table)),

      request_(std::move(request)),
      summary_(receive(ask(std::nullopt))) {}

uint64_t PagedQuery::ask(const std::optional<QueryCursor>& cursor) {
  request_.cursor = cursor;
  return client_.send(Read{.table = table_,
                           .revision = revision_,
                           .kind = query_read,
                           .params = encode(request_),
                           .time_ms = time_ms_});
}

QueryPage PagedQuery::receive(uint64_t request) {
  const auto result = client_.await<ReadResult>(request);
  revision_ = result.revision;
  time_ms_ = result.time_ms;
  return decode<QueryPage>(result.bytes);
}

void PagedQuery::for_each(const RowVisitor& visit) {
  struct Part {
    QueryCursor cursor;
    uint64_t request = 0;
  };
  // What is left of a part goes before the parts after it, so the same query prints the same way.
  std::deque<Part> parts;
  size_t asked = 0;
  for (QueryPage page = {.rows = std::move(summary_.rows),
                         .remaining = std::move(summary_.remaining)};
       ;) {
    if (!for_each_row(summary_.result, page.rows, visit)) return;
    for (QueryCursor& cursor : std::views::reverse(page.remaining))
      parts.push_front({.cursor = std::move(cursor)});
    if (parts.empty()) return;
    for (auto part = parts.begin();
         part != parts.end() && (asked < pages_ahead_max || part == parts.begin()); ++part) {
      if (part->request != 0) continue;
      part->request = ask(part->cursor);
      ++asked;
    }
    page = receive(parts.front().request);
    parts.pop_front();
    --asked;
    summary_.matches += page.matches;
    summary_.rows_read += page.rows_read;
    summary_.stripes_read += page.stripes_read;
    summary_.bytes_read += page.bytes_read;
  }
}

uint64_t PagedQuery::count() {
  for_each([](const ResultRow& /*row*/) { return true; });
  return summary_.matches;
}

}  // namespace sidekey
