#include "query/covered.h"

#include "indexes/global/entry_cursor.h"
#include "indexes/table/shard_files.h"
#include "indexes/table/shards.h"
#include "shared/attached/file_pieces.h"
#include "shared/model/limits.h"
#include "shared/table/page.h"

namespace sidekey {
namespace {

constexpr size_t entries_per_call_max = 256 * kibibyte;

std::optional<std::string> read_entries(QueryCall& call, const Segment& segment,
                                        const std::string& start, const KeepCurrent& keep) {
  const IndexUse& use = call.plan.access.uses[0];
  EntryDecoder decoder(use.index->def, call.plan.selection);
  Batch batch;
  decoder.clear(batch);
  size_t batch_bytes = 0;
  const auto flush = [&] {
    std::vector<uint32_t> rows(std::from_range, first_rows(batch.size()));
    keep(batch, rows);
    call.writer.add(batch, rows);
    decoder.clear(batch);
    batch_bytes = 0;
  };
  EntryCursor entries(call.files, segment.files);
  size_t entries_read = 0;
  for (KeyRange range : use.ranges) {
    if (range.ends_before(start)) continue;
    range.start = std::max(range.start, start);
    for (bool more = entries.seek(range); more; more = entries.next()) {
      decoder.append(entries.key(), entries.value(), batch);
      batch_bytes += entries.key().size() + entries.value().size();
      const bool enough = ++entries_read >= entries_per_call_max;
      if (enough || batch.size() == page_rows_max || batch_bytes >= mebibyte) flush();
      if (enough || (batch.size() == 0 && call.writer.full())) return key_after(entries.key());
    }
  }
  flush();
  return std::nullopt;
}

// The range is of RowPlaces among the segment's files.
std::optional<std::string> read_shards(QueryCall& call, const Segment& segment,
                                       const KeyRange& range, const KeepCurrent& keep) {
  const IndexDef& index = call.plan.access.uses[0].index->def;
  const std::vector<bool> wanted = shards_to_read(index, call.plan.test);
  const auto test = call.stripe_test();
  const ScanHints hints{.values = &call.plan.test, .rows = test ? &*test : nullptr};
  for (auto [number, end] = files_in_range(range, segment.files.size()); number < end; ++number) {
    const DataFile& file = segment.files[number];
    if (!wanted.at(shard_of_key(file.first_key))) continue;
    const auto stopped_at =
        read_shard_file(call.files, index, file, call.plan.selection, hints,
                        rows_in_file(range, number).first, [&](Batch& batch, Rows all) {
                          std::vector<uint32_t> rows(std::from_range, all);
                          keep(batch, rows);
                          call.writer.add(batch, rows);
                          return !call.writer.full();
                        });
    if (stopped_at) return RowPlace{.file = number, .row = *stopped_at}.key();
  }
  return std::nullopt;
}

}  // namespace

std::vector<KeyRange> split_covered(const QueryCall& call, const Segment& segment) {
  const IndexDef& index = call.plan.access.uses[0].index->def;
  if (index.kind != IndexKind::table || call.wants_few_rows() ||
      call.plan.access.entries < entries_per_call_max)
    return {KeyRange()};
  const std::vector<bool> wanted = shards_to_read(index, call.plan.test);
  std::vector<KeyRange> ranges;
  for (uint32_t file = 0; file < segment.files.size(); ++file)
    if (wanted.at(shard_of_key(segment.files[file].first_key)))
      ranges.push_back(
          {.start = RowPlace{.file = file}.key(), .end = RowPlace{.file = file + 1}.key()});
  return ranges;
}

std::optional<std::string> read_covered(QueryCall& call, const Segment& segment,
                                        const KeyRange& range, const KeepCurrent& keep) {
  return call.plan.access.uses[0].index->def.kind == IndexKind::table
             ? read_shards(call, segment, range, keep)
             : read_entries(call, segment, range.start, keep);
}

}  // namespace sidekey
