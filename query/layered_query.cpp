#include "query/layered_query.h"

#include <algorithm>

#include "indexes/zones/nominate.h"
#include "query/covered.h"
#include "query/nominees.h"
#include "shared/table/layer_keys.h"
#include "shared/table/page.h"

namespace sidekey {
namespace {

// A piece is worth its call from the first of these, and holds a thread too long past the second.
constexpr uint64_t scan_piece_rows_min = 100'000;
constexpr uint64_t scan_piece_rows_max = 4'000'000;
// Zone indexes of more rows than this are searched piece by piece, on all workers.
constexpr uint64_t zone_search_rows_max = 16 * scan_piece_rows_max;

class LayeredQuery {
 public:
  explicit LayeredQuery(QueryCall& call)
      : call_(call),
        files_(call.files),
        plan_(call.plan),
        page_(call.page),
        reader_(files_, plan_.view, plan_.selection,
                call.request.shape == ResultShape::cells ? Detail::times : Detail::cells) {}

  void run() {
    const auto& cursor = call_.request.cursor;
    if (plan_.access.covered)
      answer_from_index(cursor);
    else if (!plan_.access.uses.empty())
      fetch({.range = cursor ? cursor->range : plan_.rows}, Nominees::Scope::all);
    else if (cursor)
      scan(cursor->range, search_zones(cursor->range));
    else
      start_scan();
    page_.rows_read += reader_.rows_passed();
    page_.stripes_read = reader_.stripes_read();
  }

 private:
  // Takes table rows until the page is full, and then leaves the rest of `cursor` to another call.
  BatchVisitor take_rows_of(const QueryCursor& cursor) {
    return [this, &cursor](const Batch& batch, Rows rows) {
      call_.writer.add(batch, rows);
      if (!call_.writer.full()) return true;
      leave_rest(cursor, key_after(batch.keys.text(rows.back())));
      return false;
    };
  }

  void leave_rest(const QueryCursor& cursor, std::string start) {
    page_.remaining.push_back(
        {.segment = cursor.segment, .range = {.start = std::move(start), .end = cursor.range.end}});
  }

  std::optional<Candidates> search_zones(const KeyRange& range) {
    const auto& zones = plan_.zones;
    if (!zones) return std::nullopt;
    return combine_zones(*zones, [&](const Index& index, const ZoneSearch& search) {
      return nominate_zones(files_, index, search, range);
    });
  }

  void start_scan() {
    const uint64_t rows = rows_near(files_, plan_.view, plan_.rows);
    if (const auto zones = rows <= zone_search_rows_max ? search_zones(plan_.rows) : std::nullopt;
        zones && zones->size() * page_rows_max < 2 * scan_piece_rows_min) {
      scan(plan_.rows, zones);
      return;
    }
    const uint64_t count =
        std::min(rows / scan_piece_rows_min,
                 std::max<uint64_t>(rows / scan_piece_rows_max, 2 * call_.threads));
    std::vector<KeyRange> pieces = split_rows(files_, plan_.view, count, plan_.rows);
    const bool start_here = pieces.size() == 1 || call_.wants_few_rows();
    if (start_here) scan(pieces[0], search_zones(pieces[0]));
    for (KeyRange& piece : std::span(pieces).subspan(start_here ? 1 : 0))
      page_.remaining.push_back({.range = std::move(piece)});
  }

  void scan(const KeyRange& range, const std::optional<Candidates>& zones) {
    const auto test = call_.stripe_test();
    const QueryCursor cursor{.range = range};
    const auto read = [&](const KeyRange& some) {
      return reader_.scan(some, take_rows_of(cursor), test ? &*test : nullptr);
    };
    if (!zones) {
      read(range);
      return;
    }
    // Whatever its zone was when an index was built, a changed row may match now.
    const Nominees changed(files_, plan_, range, Nominees::Scope::changed_and_unfound);
    Candidates rows;
    for (const std::string_view key : changed.keys())
      rows.push_back({.range = {.start = std::string(key), .end = key_after(key)}});
    for (Candidate& candidate : unite(*zones, rows)) {
      KeyRange& some = candidate.range;
      some.start = std::max(some.start, range.start);
      if (changed.range().ends_before(some.end)) some.end = changed.range().end;
      if (some.start < some.end && !read(some)) return;
    }
    if (changed.range() != range) leave_rest(cursor, changed.range().end);
  }

  // Rows are fetched in the table's order, so that each stripe is read once for many entries.
  void fetch(const QueryCursor& cursor, Nominees::Scope scope) {
    const Nominees nominees(files_, plan_, cursor.range, scope);
    const BatchVisitor take = take_rows_of(cursor);
    const bool finished = reader_.fetch(nominees.keys(), [&](const Batch& batch, Rows rows) {
      page_.rows_read += rows.size();
      return take(batch, rows);
    });
    if (finished && nominees.range() != cursor.range) leave_rest(cursor, nominees.range().end);
  }

  void answer_from_index(const std::optional<QueryCursor>& given) {
    const IndexData& data = plan_.access.uses[0].index->data;
    std::vector<QueryCursor> cursors;
    for (uint32_t segment = 0; !given && segment < data.segments.size(); ++segment)
      for (KeyRange& range : split_covered(call_, data.segments[segment]))
        cursors.push_back({.segment = segment, .range = std::move(range)});
    if (given)
      cursors.push_back(*given);
    else if (!plan_.view.after(data.version()).layers.empty())
      cursors.push_back({.segment = static_cast<uint32_t>(data.segments.size())});

    LayerKeys later(files_, plan_.view.after(data.segments.empty() ? 0 : data.segments[0].version));
    for (const QueryCursor& cursor : cursors) {
      if (!page_.remaining.empty() || (!given && !cursor.range.end.empty())) {
        page_.remaining.push_back(cursor);
      } else if (cursor.segment == data.segments.size()) {
        fetch(cursor, given || found_changed_row_ ? Nominees::Scope::changed
                                                  : Nominees::Scope::changed_and_unfound);
      } else {
        const Segment& segment = data.segments.at(cursor.segment);
        const auto keep = [&](Batch& batch, std::vector<uint32_t>& rows) {
          keep_untouched(batch, segment.version, later, rows);
        };
        if (auto stopped_at = read_covered(call_, segment, cursor.range, keep))
          leave_rest(cursor, std::move(*stopped_at));
      }
    }
  }

  // An entry counts only if no later layer has touched its row. Asking in key order reads each page
  // of keys once.
  void keep_untouched(const Batch& batch, uint64_t version, LayerKeys& later,
                      std::vector<uint32_t>& rows) {
    if (plan_.view.after(version).layers.empty()) return;
    const std::vector<uint8_t>& matches = call_.writer.filter().matches(batch, batch.size());
    std::erase_if(rows, [&](uint32_t row) { return matches[row] == 0; });
    std::ranges::sort(rows, {}, [&](uint32_t row) { return batch.keys.text(row); });
    std::erase_if(rows, [&](uint32_t row) {
      const uint64_t touched = later.last_touched(version, batch.keys.text(row));
      found_changed_row_ |= touched > plan_.access.uses[0].index->data.version();
      return touched > 0;
    });
    std::ranges::sort(rows);
  }

  QueryCall& call_;
  FileCache& files_;
  const QueryPlan& plan_;
  QueryPage& page_;
  TableReader reader_;
  bool found_changed_row_ = false;
};

}  // namespace

void answer_from_layers(QueryCall& call) { LayeredQuery(call).run(); }

}  // namespace sidekey
