#include "jobs/update/update.h"

#include <ranges>

#include "jobs/build/segment_job.h"
#include "jobs/update/update.capnp.h"
#include "shared/base/text.h"
#include "shared/codec/wire_bridge.h"
#include "shared/table/table_view.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(UpdateRequest)

namespace {

// Every query checks the changed rows, and this many cost it a few pages.
constexpr uint64_t changed_rows_max = 4096;
// A segment is redone with the newer rows unless it is this many times their number.
constexpr uint64_t segment_ratio = 4;
constexpr uint64_t range_rows_min = 25'000;

// Entries of expired cells make queries fetch rows, and only a rebuild is rid of them.
bool is_worn(const TableView& view, const IndexData& data) {
  return !data.segments.empty() && view.may_have_expired_since(data.time_ms) &&
         view.time_ms - data.time_ms >= shortest_ttl_ms(view.families) / 2;
}

// The version after which the new segment starts.
uint64_t segment_start(const TableView& view, const IndexData& data) {
  for (const Segment& kept : std::views::reverse(data.segments))
    if (kept.entries > segment_ratio * view.after(kept.version).stored_rows()) return kept.version;
  return 0;
}

const Job* running_job_of(const Index& index, const Planning& planning) {
  const auto job = planning.jobs.find(index.job);
  return job != planning.jobs.end() && job->second.state == JobState::running ? &job->second
                                                                              : nullptr;
}

// The master reads no listing, so it cannot know that an attached table has changed.
bool is_due(const Table& table, const TableView& view, const Index& index) {
  if (table.attached) return index.data.segments.empty();
  uint64_t changed_max = changed_rows_max;
  // Scattered changes make all of a zone index's parts again.
  if (is_zoned(index.def.kind)) changed_max = std::max(changed_max, view.stored_rows() / 100);
  if (index.data.segments.empty()) changed_max = 1;
  return view.after(index.data.version()).stored_rows() >= changed_max || is_worn(view, index.data);
}

class UpdateKind final : public SegmentJobKind {
 public:
  [[nodiscard]] std::optional<std::string> due(const Table& table,
                                               const Planning& planning) const override {
    const TableView view = TableView::of(table, planning.time_ms);
    UpdateRequest request;
    for (const auto& [name, index] : table.indexes) {
      if (!is_built(index) || running_job_of(index, planning) != nullptr ||
          !is_due(table, view, index))
        continue;
      if (is_zoned(index.def.kind)) return encode(UpdateRequest{.names = {name}});
      request.names.push_back(name);
    }
    return request.names.empty() ? std::nullopt : std::optional(encode(request));
  }

  [[nodiscard]] Admission admit(const Planning& planning, JobId job,
                                const Submit& submit) const override {
    const Table& table = find_table(planning.catalog, submit.table);
    const TableView view = TableView::of(table, planning.time_ms);
    const auto request = decode<UpdateRequest>(submit.request);
    std::vector<ScanStream> streams;
    std::vector<CatalogEdit> edits;
    std::vector<Segment> standing;
    std::vector<Index> indexes = built_indexes(table, request.names);
    for (Index& index : indexes) {
      if (const Job* other = running_job_of(index, planning);
          other != nullptr && other->kind != submit.kind)
        refuse("job {} is changing index {}; wait for it, or cancel it", other->id,
               quote(index.def.name));
      // Indexes that share a job on an attached table share a listing, which is then of all files.
      const bool rebuild =
          request.rebuild || is_worn(view, index.data) || (table.attached && indexes.size() > 1);
      if (!rebuild && !table.attached && view.after(index.data.version()).layers.empty()) continue;
      const bool by_parts = table.attached || is_zoned(index.def.kind);
      if (by_parts && !rebuild) standing = index.data.segments;
      const uint64_t after = rebuild || by_parts ? 0 : segment_start(view, index.data);
      // All of an index's rows are seen at one time, so that it stays a pure function.
      streams.push_back(
          {.def = index.def,
           .after = after,
           .through = table.version,
           .time_ms = after == 0 && standing.empty() ? view.time_ms : index.data.time_ms});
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
