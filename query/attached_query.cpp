#include "query/attached_query.h"

#include <algorithm>

#include "query/attached_work.h"
#include "query/covered.h"
#include "shared/attached/attached_reader.h"
#include "shared/attached/file_listing.h"
#include "shared/attached/partitions.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

class AttachedQuery {
 public:
  AttachedQuery(QueryCall& call, const Attachment& table)
      : call_(call),
        table_(table),
        needs_row_keys_(call.writer.filter().tests_row_key() ||
                        std::ranges::contains(call.plan.output, row_key_column)) {}

  void run() {
    if (const auto& cursor = call_.request.cursor) {
      read(*cursor);
      return;
    }
    std::vector<QueryCursor> cursors = plan_attached_work(call_, table_);
    const auto scans = std::ranges::count_if(
        cursors, [](const QueryCursor& cursor) { return !cursor.files.empty(); });
    bool scanned = false;
    for (QueryCursor& cursor : cursors) {
      const bool here = cursor.files.empty() ? cursor.range.end.empty()
                                             : !std::exchange(scanned, true) &&
                                                   (scans == 1 || call_.wants_few_rows());
      if (here && call_.page.remaining.empty())
        read(cursor);
      else
        call_.page.remaining.push_back(std::move(cursor));
    }
  }

 private:
  void read(const QueryCursor& cursor) {
    cursor.files.empty() ? read_index(cursor) : read_files(cursor.files);
  }

  // Turns RowPlaces into the keys that users see, where the query has any use for them.
  template <class FileAt>
  void spell_keys(Batch& batch, FileAt file_at) {
    if (!needs_row_keys_) return;
    spelt_.reset(Form::bytes);
    std::string key;
    for (size_t row = 0; row < batch.size(); ++row) {
      const RowPlace place = RowPlace::of(batch.keys.text(row));
      key.clear();
      append_attached_row_key(key, path_of(table_, file_at(place.file)), place.row);
      spelt_.push(Cell::of(key));
    }
    std::swap(batch.keys, spelt_);
  }

  void read_index(const QueryCursor& cursor) {
    const Segment& segment = call_.plan.access.uses.at(0).index->data.segments.at(cursor.segment);
    const auto listing =
        needs_row_keys_ && segment.listing ? read_listing(call_.files, *segment.listing) : nullptr;
    const auto keep = [&](Batch& batch, std::vector<uint32_t>& rows) {
      std::erase_if(rows, [&](uint32_t row) {
        return cursor.live.at(RowPlace::of(batch.keys.text(row)).file) == 0;
      });
      spell_keys(batch, [&](uint32_t file) -> auto& { return listing->files.at(file); });
    };
    if (auto stopped_at = read_covered(call_, segment, cursor.range, keep))
      call_.page.remaining.emplace_back(cursor).range.start = std::move(*stopped_at);
  }

  void read_files(std::span<const FileRows> parts) {
    const auto test = call_.stripe_test();
    AttachedReader reader(table_, call_.plan.selection,
                          {.values = &call_.plan.test, .rows = test ? &*test : nullptr});
    for (; !parts.empty(); parts = parts.subspan(1)) {
      const FileRows& part = parts[0];
      uint64_t next_row = 0;
      if (reader.scan(*open_attached(call_.files, part.file), part.file, 0, part.rows,
                      [&](Batch& batch, Rows rows) {
                        next_row = RowPlace::of(batch.keys.text(rows.back())).row + 1;
                        spell_keys(batch, [&](uint32_t /*file*/) -> auto& { return part.file; });
                        call_.writer.add(batch, rows);
                        return !call_.writer.full();
                      }))
        continue;
      QueryCursor& rest = call_.page.remaining.emplace_back();
      rest.files.assign_range(parts);
      std::vector<RowRange>& rows = rest.files[0].rows;
      std::erase_if(rows, [&](const RowRange& range) { return range.end <= next_row; });
      if (!rows.empty()) rows[0].first = std::max(rows[0].first, next_row);
      break;
    }
    call_.page.rows_read += reader.counts().rows_passed;
    call_.page.stripes_read += reader.counts().stripes_read;
  }

  QueryCall& call_;
  const Attachment& table_;
  bool needs_row_keys_;
  Column spelt_;
};

}  // namespace

void answer_from_files(QueryCall& call, const Attachment& table) {
  AttachedQuery(call, table).run();
}

uint64_t count_stripes(FileCache& files, const Attachment& table) {
  uint64_t stripes = 0;
  for (const OutsideFile& file : list_attached(files.sources(), table.uri).files) {
    try {
      stripes += open_attached(files, file)->stripes();
    } catch (const Error& error) {
      // The query itself meets any file that matters to it.
      if (error.kind() != ErrorKind::invalid && error.kind() != ErrorKind::unavailable) throw;
    }
  }
  return stripes;
}

}  // namespace sidekey
