#include "jobs/update/update.h"

#include <ranges>

#include "indexes/index_kind.h"
#include "jobs/build/segment_job.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "tables/layered/table_view.h"

namespace sidekey {

namespace {

// Every query checks the changed rows, and this many cost it a few pages.
constexpr uint64_t changed_rows_max = 4096;
// A segment is redone with the newer rows unless it is this many times their number.
constexpr uint64_t segment_ratio = 4;
constexpr uint64_t range_rows_min = 25'000;

// Entries of expired cells make queries fetch rows, and only a rebuild is rid of them.
bool is_worn(const Table& table, const IndexData& data, int64_t time_ms) {
  return !data.segments.empty() &&
         snapshot_of(table, time_ms)->may_have_expired_since(data.time_ms) &&
         time_ms - data.time_ms >= shortest_ttl_ms(table.schema.families) / 2;
}

// The version after which the new segment starts.
uint64_t segment_start(const TableSnapshot& snapshot, const IndexData& data) {
  for (const Segment& kept : std::views::reverse(data.segments))
    if (kept.entries > segment_ratio * snapshot.rows_changed_after(kept.version).value_or(0))
      return kept.version;
  return 0;
}

const Job* running_job_of(const Index& index, const Planning& planning) {
  const auto job = planning.jobs.find(index.job);
  return job != planning.jobs.end() && job->second.state == JobState::running ? &job->second
                                                                              : nullptr;
}

bool is_due(const Table& table, const Index& index, int64_t time_ms) {
  const auto snapshot = snapshot_of(table);
  const std::optional<uint64_t> changed = snapshot->rows_changed_after(index.data.version());
  // The master reads no files, so it cannot know of changes that the catalog does not have.
  if (!changed) return index.data.segments.empty();
  if (index.data.segments.empty()) return *changed > 0;
  const uint64_t tolerated = std::max(
      changed_rows_max, kind_of(index.def).changed_rows_tolerated(snapshot->recorded_rows()));
  return *changed >= tolerated || is_worn(table, index.data, time_ms);
}

// Nothing if the index is of the table as it is. `standing` is set if a survey is to work out what
// can stay of the index.
std::optional<ScanStream> plan_update(const Table& table, const Index& index, bool rebuild,
                                      int64_t time_ms, std::vector<Segment>& standing) {
  ScanStream stream{.def = index.def, .through = table.version, .time_ms = time_ms};
  if (rebuild || is_worn(table, index.data, time_ms)) return stream;
  const auto snapshot = snapshot_of(table);
  const std::optional<uint64_t> changed = snapshot->rows_changed_after(index.data.version());
  if (changed == 0) return std::nullopt;
  if (changed && kind_of(index.def).as_entries() != nullptr)
    stream.after = segment_start(*snapshot, index.data);
  else
    standing = index.data.segments;
  // The index keeps its first time, so that all its segments agree on which cells had expired.
  if (stream.after > 0 || !standing.empty()) stream.time_ms = index.data.time_ms;
  return stream;
}

class UpdateKind final : public SegmentJobKind {
 public:
  [[nodiscard]] std::optional<std::string> due(const Table& table,
                                               const Planning& planning) const override {
    UpdateRequest request;
    for (const auto& [name, index] : table.indexes) {
      if (!is_built(index) || running_job_of(index, planning) != nullptr ||
          !is_due(table, index, planning.time_ms))
        continue;
      if (!kind_of(index.def).shares_jobs()) return encode(UpdateRequest{.names = {name}});
      request.names.push_back(name);
    }
    return request.names.empty() ? std::nullopt : std::optional(encode(request));
  }

  [[nodiscard]] Admission admit(const Planning& planning, JobId job,
                                const Submit& submit) const override {
    const Table& table = find_table(planning.catalog, submit.table);
    const auto request = decode<UpdateRequest>(submit.request);
    std::vector<ScanStream> streams;
    std::vector<CatalogEdit> edits;
    std::vector<Segment> standing;
    std::vector<Index> indexes = built_indexes(table, request.names);
    // A job lists a table's files once. Each index may lack other files, so several indexes are
    // then rebuilt in full.
    const bool shares_survey = indexes.size() > 1 && !snapshot_of(table)->rows_changed_after(0);
    for (Index& index : indexes) {
      if (const Job* other = running_job_of(index, planning);
          other != nullptr && other->kind != submit.kind)
        refuse("job {} is changing index {}; wait for it, or cancel it", other->id,
               quote(index.def.name));
      auto stream =
          plan_update(table, index, request.rebuild || shares_survey, planning.time_ms, standing);
      if (!stream) continue;
      streams.push_back(std::move(*stream));
      index.job = job;
      edits.emplace_back(PutIndex{.table = table.name, .index = std::move(index)});
    }
    Admission admission =
        admit_segments(table, std::move(streams), range_rows_min, std::move(standing));
    admission.edits = std::move(edits);
    return admission;
  }

 private:
  // An index that is left behind stays exact, so only one that can never catch up is given up.
  [[nodiscard]] bool gives_up(const Index& index, const Failure& cause) const override {
    return cause.kind == ErrorKind::invalid && cause.subject == index.def.name;
  }
};

}  // namespace

const JobKind& update_kind() {
  static const UpdateKind kind;
  return kind;
}

}  // namespace sidekey
