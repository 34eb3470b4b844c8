#include "query/query.h"

#include <algorithm>

#include "indexes/global/entry_cursor.h"
#include "indexes/global/entry_decoder.h"
#include "query/nominees.h"
#include "query/page_writer.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"
#include "shared/table/layer_keys.h"
#include "shared/table/page.h"

namespace sidekey {
namespace {

// A piece is worth its call from the first of these, and holds a thread too long past the second.
constexpr uint64_t scan_piece_rows_min = 100'000;
constexpr uint64_t scan_piece_rows_max = 4'000'000;
constexpr size_t entries_per_call_max = 256 * kibibyte;

std::string key_after(std::string_view key) { return std::string(key) + '\0'; }

// Makes one page.
class QueryCall {
 public:
  QueryCall(FileCache& files, const Table& table, int64_t time_ms, const QueryRequest& request)
      : files_(files),
        table_(table),
        request_(request),
        plan_(plan_query(files, table, time_ms, request)),
        reader_(files, plan_.view, plan_.selection,
                request.shape == ResultShape::cells ? Detail::times : Detail::cells),
        writer_(plan_, request, page_) {}

  QueryPage run(uint32_t threads) {
    if (!request_.cursor) describe_result();
    if (request_.explain) return std::move(page_);
    if (plan_.access.covered)
      answer_from_index(request_.cursor.value_or(QueryCursor()));
    else if (!plan_.access.uses.empty())
      fetch({.range = request_.cursor ? request_.cursor->range : plan_.rows}, Nominees::Scope::all);
    else if (request_.cursor)
      scan(request_.cursor->range);
    else
      start_scan(threads);
    page_.rows_read += reader_.rows_passed();
    page_.stripes_read = reader_.stripes_read();
    return std::move(page_);
  }

 private:
  void describe_result() {
    page_.result.key = table_.schema.key;
    for (const auto& [name, type] : plan_.output) {
      const std::string_view shown =
          request_.shape == ResultShape::cells ? name : display_name(table_.schema, name);
      // A column that is itself called _row keeps its family, to tell it from the row key.
      page_.result.columns.push_back(
          {.name = shown == row_key_name ? name : std::string(shown), .type = type});
    }
    for (const IndexUse& use : plan_.access.uses)
      if (!std::ranges::contains(page_.indexes, use.index->def.name))
        page_.indexes.push_back(use.index->def.name);
    if (request_.count_stripes) page_.stripes_total = count_stripes(files_, plan_.view);
    page_.notes = plan_.notes;
  }

  // Takes table rows until the page is full, and then leaves the rest of `cursor` to another call.
  BatchVisitor take_rows_of(const QueryCursor& cursor) {
    return [this, &cursor](const Batch& batch, Rows rows) {
      writer_.add(batch, rows);
      if (!writer_.full()) return true;
      page_.remaining.push_back(
          {.segment = cursor.segment,
           .range = {.start = key_after(batch.keys.text(rows.back())), .end = cursor.range.end}});
      return false;
    };
  }

  void start_scan(uint32_t threads) {
    const uint64_t rows = rows_near(files_, plan_.view, plan_.rows);
    const uint64_t count = std::min(rows / scan_piece_rows_min,
                                    std::max<uint64_t>(rows / scan_piece_rows_max, 2 * threads));
    std::vector<KeyRange> pieces = split_rows(files_, plan_.view, count, plan_.rows);
    // Scanning a piece here would hold back the others, which a small limit may not need.
    const bool start_here =
        pieces.size() == 1 || (request_.rows_max > 0 && request_.rows_max <= page_rows_max);
    if (start_here) scan(pieces[0]);
    for (KeyRange& piece : std::span(pieces).subspan(start_here ? 1 : 0))
      page_.remaining.push_back({.range = std::move(piece)});
  }

  void scan(const KeyRange& range) {
    Filter& filter = writer_.filter();
    const StripeTest test{.columns = filter.columns(),
                          .has_match = [&](const Batch& batch, size_t rows) {
                            return filter.matches_any(batch, rows);
                          }};
    const QueryCursor cursor{.range = range};
    reader_.scan(range, take_rows_of(cursor), filter.tests_row_key() ? nullptr : &test);
  }

  // Rows are fetched in the table's order, so that each stripe is read once for many entries.
  void fetch(const QueryCursor& cursor, Nominees::Scope scope) {
    const Nominees nominees(files_, plan_, cursor.range, scope);
    const BatchVisitor take = take_rows_of(cursor);
    const bool finished = reader_.fetch(nominees.keys(), [&](const Batch& batch, Rows rows) {
      page_.rows_read += rows.size();
      return take(batch, rows);
    });
    if (finished && nominees.range() != cursor.range)
      page_.remaining.push_back(
          {.segment = cursor.segment,
           .range = {.start = nominees.range().end, .end = cursor.range.end}});
  }

  void answer_from_index(QueryCursor cursor) {
    const IndexData& data = plan_.access.uses[0].index->data;
    LayerKeys later(files_, plan_.view.after(data.segments.empty() ? 0 : data.segments[0].version));
    for (; cursor.segment < data.segments.size(); cursor = {.segment = cursor.segment + 1}) {
      if (auto stopped_at =
              read_entries(data.segments[cursor.segment], cursor.range.start, later)) {
        page_.remaining.push_back(
            {.segment = cursor.segment, .range = {.start = std::move(*stopped_at)}});
        return;
      }
    }
    if (!plan_.view.after(data.version()).layers.empty())
      fetch(cursor, request_.cursor || found_changed_row_ ? Nominees::Scope::changed
                                                          : Nominees::Scope::changed_and_unfound);
  }

  // An entry counts only if no later layer has touched its row. Returns where to go on, if it
  // stopped early.
  std::optional<std::string> read_entries(const Segment& segment, const std::string& start,
                                          LayerKeys& later) {
    const IndexUse& use = plan_.access.uses[0];
    const bool has_later = !plan_.view.after(segment.version).layers.empty();
    EntryDecoder decoder(use.index->def, plan_.selection);
    Batch batch;
    decoder.clear(batch);
    size_t batch_bytes = 0;
    const auto flush = [&] {
      std::vector<uint32_t> rows(std::from_range, first_rows(batch.size()));
      if (has_later) keep_untouched(batch, segment.version, later, rows);
      writer_.add(batch, rows);
      decoder.clear(batch);
      batch_bytes = 0;
    };
    EntryCursor entries(files_, segment.files);
    for (KeyRange range : use.ranges) {
      if (range.ends_before(start)) continue;
      range.start = std::max(range.start, start);
      for (bool more = entries.seek(range); more; more = entries.next()) {
        decoder.append(entries.key(), entries.value(), batch);
        batch_bytes += entries.key().size() + entries.value().size();
        const bool enough = ++entries_read_ >= entries_per_call_max;
        if (enough || batch.size() == page_rows_max || batch_bytes >= mebibyte) flush();
        if (enough || (batch.size() == 0 && writer_.full())) return key_after(entries.key());
      }
    }
    flush();
    return std::nullopt;
  }

  // Asking in key order reads each page of keys once.
  void keep_untouched(const Batch& batch, uint64_t version, LayerKeys& later,
                      std::vector<uint32_t>& rows) {
    std::ranges::sort(rows, {}, [&](uint32_t row) { return batch.keys.text(row); });
    std::erase_if(rows, [&](uint32_t row) {
      const uint64_t touched = later.last_touched(version, batch.keys.text(row));
      found_changed_row_ |= touched > plan_.access.uses[0].index->data.version();
      return touched > 0;
    });
    std::ranges::sort(rows);
  }

  FileCache& files_;
  const Table& table_;
  const QueryRequest& request_;
  QueryPlan plan_;
  QueryPage page_;
  TableReader reader_;
  PageWriter writer_;
  size_t entries_read_ = 0;
  bool found_changed_row_ = false;
};

}  // namespace

QueryPage run_query(FileCache& files, const Table& table, int64_t time_ms, uint32_t threads,
                    const QueryRequest& request) {
  return QueryCall(files, table, time_ms, request).run(threads);
}

}  // namespace sidekey
