#include "cli/paged_query.h"

#include <algorithm>
#include <deque>
#include <ranges>

#include "query/reads.h"
#include "shared/codec/wire.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

constexpr size_t pages_ahead_max = 8;
constexpr int starts_max = 10;
// Until rows have left, a query can start over. So a short answer is held until it is whole.
constexpr size_t held_bytes_max = mebibyte;

// Only the error for an attached file that has changed is both passing and about one thing.
bool says_a_file_changed(const Error& error) {
  return error.kind() == ErrorKind::unavailable && !error.subject().empty();
}

bool reads_attached_files(const QueryCursor& cursor) {
  return !cursor.files.empty() || !cursor.live.empty();
}

}  // namespace

PagedQuery::PagedQuery(Client& client, std::string table, QueryRequest request)
    : client_(client), table_(std::move(table)), request_(std::move(request)) {
  start();
}

void PagedQuery::start() {
  while (true) {
    try {
      ++starts_;
      QueryPage first = receive(ask(std::nullopt));
      // Callers hold on to the columns, which are those of the same revision each time.
      if (!summary_.result.columns.empty()) first.result = std::move(summary_.result);
      summary_ = std::move(first);
      return;
    } catch (const Error& error) {
      if (!may_start_over(error)) throw;
    }
  }
}

bool PagedQuery::may_start_over(const Error& error) const {
  return says_a_file_changed(error) && !rows_have_left_ && starts_ < starts_max;
}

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
  while (true) {
    try {
      read_pages(visit);
      return;
    } catch (const Error& error) {
      if (!may_start_over(error)) throw;
    }
    start();
  }
}

void PagedQuery::read_pages(const RowVisitor& visit) {
  struct Part {
    QueryCursor cursor;
    uint64_t request = 0;
  };
  // What is left of a part goes before the parts after it, so the same query prints the same way.
  std::deque<Part> parts;
  size_t asked = 0;
  const bool is_attached = std::ranges::any_of(summary_.remaining, reads_attached_files);
  std::string held;
  for (QueryPage page = {.rows = std::move(summary_.rows),
                         .remaining = std::move(summary_.remaining)};
       ;) {
    for (QueryCursor& cursor : std::views::reverse(page.remaining))
      parts.push_front({.cursor = std::move(cursor)});
    held.empty() ? held = std::move(page.rows) : held += page.rows;
    const bool has_enough = request_.rows_max > 0 && summary_.matches >= request_.rows_max;
    if (!is_attached || rows_have_left_ || parts.empty() || has_enough ||
        held.size() >= held_bytes_max) {
      rows_have_left_ |= !held.empty();
      if (!for_each_row(summary_.result, std::exchange(held, {}), visit)) return;
    }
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
