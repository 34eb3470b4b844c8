#include "query/query.h"

#include <algorithm>
#include <numeric>

#include "indexes/global/entry_cursor.h"
#include "indexes/global/entry_decoder.h"
#include "query/page_writer.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

constexpr uint64_t scan_piece_rows = 250'000;
constexpr size_t batch_rows_max = 1024;
// Bounds how long one call holds a worker's thread, however few entries match.
constexpr size_t entries_per_call_max = 256 * kibibyte;
constexpr size_t fetched_key_bytes_max = 8 * mebibyte;

std::string key_after(std::string_view key) { return std::string(key) + '\0'; }

// Makes one page.
class QueryCall {
 public:
  QueryCall(Store& store, const Table& table, const QueryRequest& request)
      : store_(store),
        table_(table),
        request_(request),
        plan_(plan_query(table, request)),
        reader_(store, table.layers, plan_.selection),
        writer_(plan_, request.rows_max, page_) {}

  QueryPage run() {
    const QueryCursor cursor = request_.cursor ? *request_.cursor : start();
    if (plan_.index == nullptr)
      scan(cursor.range);
    else if (plan_.covered)
      read_entries(cursor.range);
    else
      fetch_rows(cursor);
    page_.stripes_read = reader_.stripes_read();
    return std::move(page_);
  }

 private:
  QueryCursor start() {
    page_.result.key = table_.schema.key;
    for (const auto& [name, type] : plan_.output) {
      const std::string_view shown = display_name(table_.schema, name);
      // A column that is itself called _row keeps its family, to tell it from the row key.
      page_.result.columns.push_back(
          {.name = shown == row_key_name ? name : std::string(shown), .type = type});
    }
    if (request_.count_stripes) page_.stripes_total = reader_.count_stripes();
    if (plan_.index != nullptr) {
      page_.indexes.push_back(plan_.index->def.name);
      return {};
    }
    const std::vector<KeyRange> pieces = reader_.split((row_count(table_) / scan_piece_rows) + 1);
    for (const KeyRange& piece : std::span(pieces).subspan(1))
      page_.remaining.push_back({.range = piece});
    return {.range = pieces[0]};
  }

  void resume_with(QueryCursor cursor) {
    page_.remaining.insert(page_.remaining.begin(), std::move(cursor));
  }

  // Returns the last row's key if the page is now full.
  std::optional<std::string_view> take_table_rows(const Batch& batch, Rows rows) {
    page_.rows_read += rows.size();
    writer_.add(batch, rows);
    return writer_.full() ? std::optional(batch.keys.text(rows.back())) : std::nullopt;
  }

  void scan(const KeyRange& range) {
    reader_.scan(range, [&](const Batch& batch, Rows rows) {
      const auto last = take_table_rows(batch, rows);
      if (last) resume_with({.range = {.start = key_after(*last), .end = range.end}});
      return !last;
    });
  }

  // Gives `take` the entries that are both nominated and `within`, until it returns false.
  // Returns what is left of `within`, if it stopped early.
  template <class Take>
  std::optional<KeyRange> walk_index(const KeyRange& within, Take take) {
    EntryCursor entries(store_, plan_.index->data.files);
    size_t count = 0;
    for (KeyRange range : plan_.ranges) {
      if (range.ends_before(within.start) || within.ends_before(range.start)) continue;
      range.start = std::max(range.start, within.start);
      if (range.end.empty() || within.ends_before(range.end)) range.end = within.end;
      for (bool more = entries.seek(range); more; more = entries.next())
        if (!take(entries.key(), entries.value()) || ++count == entries_per_call_max)
          return KeyRange{.start = key_after(entries.key()), .end = within.end};
    }
    return std::nullopt;
  }

  void read_entries(const KeyRange& within) {
    EntryDecoder decoder(plan_.index->def, plan_.selection);
    Batch batch;
    decoder.clear(batch);
    std::vector<uint32_t> rows(batch_rows_max);
    std::ranges::iota(rows, 0);
    size_t batch_bytes = 0;
    const auto flush = [&] {
      writer_.add(batch, Rows(rows).first(batch.size()));
      decoder.clear(batch);
      batch_bytes = 0;
    };
    const auto left = walk_index(within, [&](std::string_view key, std::string_view value) {
      decoder.append(key, value, batch);
      batch_bytes += key.size() + value.size();
      if (batch.size() == batch_rows_max || batch_bytes >= mebibyte) flush();
      return !writer_.full();
    });
    flush();
    if (left) resume_with({.range = *left});
  }

  // Rows are fetched in the table's order, so that each stripe is read once for many entries.
  void fetch_rows(const QueryCursor& cursor) {
    Column nominated;
    const auto left =
        walk_index(cursor.range, [&](std::string_view key, std::string_view /*value*/) {
          nominated.push(Cell::of(row_key_of(plan_.index->def, key)));
          return nominated.bytes.size() < fetched_key_bytes_max;
        });
    // A call that resumes inside a range meets the limits at its very end, and so leaves nothing.
    if (left && !left->ends_before(left->start)) resume_with({.range = *left});

    std::vector<std::string_view> keys;
    for (size_t i = 0; i < nominated.size(); ++i)
      if (nominated.text(i) >= cursor.first_row) keys.push_back(nominated.text(i));
    std::ranges::sort(keys);
    reader_.fetch(keys, [&](const Batch& batch, Rows rows) {
      const auto last = take_table_rows(batch, rows);
      if (last && *last != keys.back())
        resume_with(
            {.range = {.start = cursor.range.start, .end = left ? left->start : cursor.range.end},
             .first_row = key_after(*last)});
      return !last;
    });
  }

  Store& store_;
  const Table& table_;
  const QueryRequest& request_;
  QueryPlan plan_;
  QueryPage page_;
  TableReader reader_;
  PageWriter writer_;
};

}  // namespace

QueryPage run_query(Store& store, const Table& table, const QueryRequest& request) {
  return QueryCall(store, table, request).run();
}

}  // namespace sidekey
