#include "jobs/build/build.h"

#include <algorithm>

#include "jobs/build/index_scan.h"
#include "jobs/sort/merger.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "shared/store/sst.h"

namespace sidekey {
namespace {

std::vector<IndexDef> new_definitions(const Table& table, const BuildRequest& request) {
  std::vector<IndexDef> definitions = define_indexes(table, request.specs);
  for (const IndexDef& definition : definitions) {
    const auto taken = table.indexes.find(definition.name);
    if (taken == table.indexes.end()) continue;
    // Repeating a build that failed or was cancelled tries it again.
    const Index& index = taken->second;
    if (request.define_only || index.state != IndexState::inactive ||
        encode(index.def) != encode(definition))
      refuse("table {} already has an index {}, which is {}; drop it or choose another name",
             quote(table.name), quote(definition.name), state_name(index.state));
  }
  return definitions;
}

std::vector<IndexDef> inactive_definitions(const Table& table, const IndexSpecs& specs) {
  std::vector<IndexDef> definitions;
  for (const std::string& name : parse_index_names(specs.indexes)) {
    const Index& index = find_index(table, name);
    if (index.state != IndexState::inactive)
      refuse("index {} is {}, and only an INACTIVE index can be built by name", quote(name),
             state_name(index.state));
    definitions.push_back(index.def);
  }
  if (!(specs.covered + specs.covered_families + specs.covered_all + specs.split_keys).empty())
    refuse(
        "covering and split keys belong to an index's definition, and cannot go with its name "
        "alone");
  return definitions;
}

// The job's indexes that have not been dropped since it started.
std::vector<const Index*> still_building(const Job& job, const Catalog& catalog) {
  std::vector<const Index*> indexes;
  for (const auto& [name, index] : find_table(catalog, job.table).indexes)
    if (index.job == job.id && index.state == IndexState::building) indexes.push_back(&index);
  return indexes;
}

IndexData collect_index(const Job& job, const IndexScan& scan, uint32_t stream,
                        uint64_t mapped_checksum) {
  const IndexDef& definition = scan.indexes[stream].def;
  IndexData data{.version = scan.version, .split_keys = definition.split_keys};
  for (const Task& task : job.phases[reduce_phase].tasks) {
    const auto share = decode<Share>(task.params);
    if (share.stream != stream) continue;
    const TaskResult& result = result_of(task);
    data.files.append_range(result.files);
    data.checksum += decode<ReduceSummary>(result.summary).checksum;
    if (definition.split_keys.empty() && !share.range.start.empty())
      data.split_keys.push_back(share.range.start);
  }
  data.entries = total_rows(data.files);
  const uint64_t mapped = committed_rows(job.phases[map_phase]);
  if (data.entries != mapped || data.checksum != mapped_checksum)
    fail(ErrorKind::corrupt,
         "index {} was not published: {} entries with checksum {:016x} were mapped, and {} with "
         "{:016x} written",
         quote(definition.name), mapped, mapped_checksum, data.entries, data.checksum);
  return data;
}

Publication publish(const Job& job, const IndexScan& scan, const Catalog& catalog) {
  const std::vector<StreamSummary> mapped = summarise(job.phases[map_phase], scan.indexes.size());
  Publication publication;
  for (const Index* building : still_building(job, catalog)) {
    const auto name_of = [](const Index& index) { return index.def.name; };
    const uint32_t stream =
        std::ranges::find(scan.indexes, building->def.name, name_of) - scan.indexes.begin();
    Index index = *building;
    index.state = IndexState::active;
    index.data = collect_index(job, scan, stream, mapped[stream].checksum);
    publication.edits.emplace_back(PutIndex{.table = job.table, .index = std::move(index)});
  }
  return publication;
}

TaskResult write_share(const Assignment& assignment, TaskContext& context) {
  const auto share = decode<Share>(assignment.task_params);
  const auto split_keys =
      decode<IndexScan>(assignment.spec).indexes.at(share.stream).def.split_keys;
  Merger entries = merge_share(share, assignment.inputs, context);
  TaskResult result;
  ReduceSummary summary;
  Progress progress(context);
  for (bool more = entries.next(); more;) {
    const auto next_split = std::ranges::upper_bound(split_keys, entries.key(), std::less());
    const KeyRange partition{.end = next_split == split_keys.end() ? "" : *next_split};
    SstWriter file(context.store(), context.new_file_name("sst"), SstLayout::entries);
    for (; more && !partition.ends_before(entries.key()); more = entries.next()) {
      file.add(entries.key(), entries.value());
      summary.checksum += entry_checksum(entries.key(), entries.value());
      progress.count(entries.key().size() + entries.value().size());
    }
    result.files.push_back(file.finish());
  }
  result.rows = progress.report();
  result.summary = encode(summary);
  return result;
}

class BuildKind final : public JobKind {
 public:
  [[nodiscard]] Admission admit(const Catalog& catalog, JobId job,
                                const Submit& submit) const override {
    const Table& table = find_table(catalog, submit.table);
    const auto request = decode<BuildRequest>(submit.request);
    const bool defines =
        request.define_only || request.specs.indexes.find_first_of("=[:") != std::string::npos;
    std::vector<Index> indexes;
    for (IndexDef& definition :
         defines ? new_definitions(table, request) : inactive_definitions(table, request.specs)) {
      Index& index = indexes.emplace_back(std::move(definition), IndexState::building, job);
      index.data.split_keys = index.def.split_keys;
      if (!request.define_only) continue;
      // With no rows, an index with no entries is complete.
      index.state = row_count(table) == 0 ? IndexState::active : IndexState::inactive;
      index.data.version = table.version;
    }
    Admission admission = admit_scan(table, request.define_only ? std::vector<Index>() : indexes);
    for (Index& index : indexes)
      admission.edits.emplace_back(PutIndex{.table = table.name, .index = std::move(index)});
    return admission;
  }

  [[nodiscard]] Step advance(const Job& job, const Planning& planning) const override {
    const auto scan = decode<IndexScan>(job.spec);
    if (scan.indexes.empty()) return Publication();
    if (job.phases.size() <= reduce_phase) return plan_scan_phase(job, planning.slots, "reduce");
    return publish(job, scan, planning.catalog);
  }

  [[nodiscard]] std::optional<std::string> obsolete(const Job& job,
                                                    const Catalog& catalog) const override {
    if (job.phases.empty() || !still_building(job, catalog).empty()) return std::nullopt;
    return "its indexes were dropped";
  }

  [[nodiscard]] std::vector<CatalogEdit> undo(const Job& job,
                                              const Catalog& catalog) const override {
    std::vector<CatalogEdit> edits;
    for (const Index* building : still_building(job, catalog)) {
      PutIndex put{.table = job.table, .index = *building};
      put.index.state = IndexState::inactive;
      edits.emplace_back(std::move(put));
    }
    return edits;
  }

  TaskResult run(const Assignment& assignment, TaskContext& context) const override {
    return assignment.phase == reduce_phase ? write_share(assignment, context)
                                            : run_scan_task(assignment, context);
  }
};

}  // namespace

const JobKind& build_kind() {
  static const BuildKind kind;
  return kind;
}

}  // namespace sidekey
