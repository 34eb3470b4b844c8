#include "jobs/verify/verify.h"

#include <algorithm>
#include <set>

#include "indexes/global/entry_cursor.h"
#include "indexes/global/entry_decoder.h"
#include "indexes/table/shard_entries.h"
#include "jobs/build/index_scan.h"
#include "jobs/progress.h"
#include "jobs/sort/merger.h"
#include "jobs/verify/verify.capnp.h"
#include "jobs/verify/zone_check.h"
#include "shared/attached/row_place.h"
#include "shared/base/text.h"
#include "shared/codec/wire_bridge.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(IndexVerdict)
SIDEKEY_WIRE_TYPE(VerifyReport)

namespace {

constexpr size_t examples_max = 100;
constexpr uint32_t checksum_phase = reduce_phase + 1;
constexpr uint32_t zones_phase = checksum_phase + 1;
constexpr uint32_t files_phase = zones_phase + 1;

std::string describe_row(const RangeScanner& scanner, const IndexDef& index, std::string_view key) {
  try {
    return scanner.describe_row(row_key_of(index, key));
  } catch (const Error&) {
    return "the unreadable key " + quote(key);
  }
}

// The files that a range may touch, at the sizes that they have now: to say which entries
// differ, a file must be read even though it was changed.
std::vector<DataFile> files_as_found(const std::vector<DataFile>& files, const KeyRange& range,
                                     Store& store) {
  std::vector<DataFile> found;
  for (size_t i = file_holding(files, range.start); i < files.size(); ++i) {
    if (!found.empty() && range.ends_before(files[i].first_key)) break;
    found.push_back(files[i]);
    found.back().bytes = store.open(files[i].name)->size();
  }
  return found;
}

// Finds the damage that equal entries would not show, such as in a file's unused bytes.
void check_files_starting_in(const std::vector<DataFile>& files, const KeyRange& range,
                             TaskContext& context) {
  for (const DataFile& file : files) {
    if (file.first_key >= range.start && !range.ends_before(file.first_key))
      check_whole_file(file, context);
  }
}

using EntryVisitor = std::function<void(const Entry&)>;

void for_each_stored(const ScanStream& index, const KeyRange& range, TaskContext& context,
                     const EntryVisitor& visit) {
  const std::vector<DataFile> files = files_as_found(index.stored, range, context.store());
  FileCache cache(context.store());
  if (index.def.kind == IndexKind::table) {
    for_each_shard_entry(cache, index.def, files, range, visit);
    return;
  }
  EntryCursor stored(cache, files);
  for (bool more = stored.seek(range); more; more = stored.next())
    visit({.key = stored.key(), .value = stored.value()});
}

TaskResult compare_share(const Assignment& assignment, TaskContext& context) {
  const auto scan = decode<IndexScan>(assignment.spec);
  const auto share = decode<Share>(assignment.task_params);
  const ScanStream& index = scan.streams.at(share.stream);
  const RangeScanner scanner(source_of(scan, index), assignment, context, index.listing);
  // The index no longer speaks of these files, and they cannot be read again.
  std::set<uint32_t> gone(std::from_range, index.left_out);
  if (scan.attached)
    gone.insert_range(
        decode<MapSummary>(assignment.phase_params).streams.at(share.stream).left_out);

  IndexVerdict verdict;
  const auto note = [&](uint64_t& count, const char* problem, std::string_view key) {
    if (!gone.empty() && gone.contains(RowPlace::of(row_key_of(index.def, key)).file)) return;
    ++count;
    if (verdict.examples.size() < examples_max)
      verdict.examples.push_back(
          {.problem = problem, .row = describe_row(scanner, index.def, key)});
  };
  Merger expected = merge_share(share, assignment.inputs, context);
  Progress progress(context);
  bool more = expected.next();
  const auto pass_expected = [&] {
    progress.count(expected.key().size() + expected.value().size());
    more = expected.next();
  };
  const auto pass_missing = [&](std::string_view end) {
    for (; more && (end.empty() || expected.key() < end); pass_expected())
      note(verdict.missing, "missing", expected.key());
  };
  for_each_stored(index, share.range, context, [&](const Entry& stored) {
    pass_missing(stored.key);
    if (!more || stored.key < expected.key()) {
      note(verdict.extra, "extra", stored.key);
      return;
    }
    if (expected.value() != stored.value) note(verdict.wrong, "wrong", stored.key);
    pass_expected();
  });
  pass_missing({});
  verdict.entries = progress.report();
  return {.rows = verdict.entries, .summary = encode(verdict)};
}

VerifyReport collect_report(const Job& job, const IndexScan& scan) {
  VerifyReport report;
  for (const ScanStream& stream : scan.streams)
    if (!std::ranges::contains(report.indexes, stream.def.name, &IndexVerdict::index))
      report.indexes.push_back({.index = stream.def.name});
  for (const Index& index : scan.zoned) report.indexes.push_back({.index = index.def.name});
  std::vector<IndexVerdict> parts;
  for (const Task& task : job.phases[reduce_phase].tasks)
    parts.emplace_back(decode<IndexVerdict>(result_of(task).summary)).index =
        scan.streams.at(decode<Share>(task.params).stream).def.name;
  if (job.phases.size() > zones_phase)
    for (const Task& task : job.phases[zones_phase].tasks)
      parts.push_back(decode<IndexVerdict>(result_of(task).summary));
  for (const IndexVerdict& part : parts) {
    IndexVerdict& verdict = *std::ranges::find(report.indexes, part.index, &IndexVerdict::index);
    verdict.entries += part.entries;
    verdict.missing += part.missing;
    verdict.extra += part.extra;
    verdict.wrong += part.wrong;
    verdict.examples.append_range(part.examples);
    verdict.examples.resize(std::min(verdict.examples.size(), examples_max));
  }
  return report;
}

// The comparison reads only the indexed columns, and no layer that is newer than the indexes.
Phase plan_file_check(const std::vector<Layer>& layers) {
  Phase phase{.name = "files", .percent_of_rest = 100};
  for (const Layer& layer : layers)
    for (const DataFile& file : layer.files)
      if (file.content.empty()) phase.tasks.push_back({.params = encode(file)});
  return phase;
}

class VerifyKind final : public JobKind {
 public:
  [[nodiscard]] Admission admit(const Planning& planning, JobId /*job*/,
                                const Submit& submit) const override {
    const Table& table = find_table(planning.catalog, submit.table);
    IndexScan scan;
    for (const Index& index : built_indexes(table, decode<IndexNames>(submit.request).names)) {
      if (is_zoned(index.def.kind)) {
        scan.zoned.push_back(index);
        continue;
      }
      uint64_t after = 0;
      for (const Segment& segment : index.data.segments.empty() && !table.attached
                                        ? std::vector<Segment>(1)
                                        : index.data.segments)
        scan.streams.push_back({.def = index.def,
                                .after = table.attached ? 0 : std::exchange(after, segment.version),
                                .through = segment.version,
                                .time_ms = index.data.time_ms,
                                .stored = segment.files,
                                .listing = segment.listing,
                                .left_out = segment.left_out});
    }
    if (table.attached && scan.streams.empty() && scan.zoned.empty())
      refuse("table {} has no built index to verify", quote(table.name));
    return admit_scan(table, std::move(scan));
  }

  [[nodiscard]] Step advance(const Job& job, const Planning& planning) const override {
    if (job.phases.size() <= reduce_phase) return plan_scan_phase(job, planning.slots, "compare");
    const auto scan = decode<IndexScan>(job.spec);
    if (job.phases.size() == zones_phase) return plan_zone_check(scan);
    if (job.phases.size() == files_phase) return plan_file_check(scan.layers);
    const VerifyReport report = collect_report(job, scan);
    if (job.phases.size() > checksum_phase) return Publication{.output = encode(report)};
    const bool alike = std::ranges::all_of(
        report.indexes, [](const IndexVerdict& each) { return each.examples.empty(); });
    Phase checksums{.name = "checksum"};
    for (const Task& task : job.phases[reduce_phase].tasks)
      if (alike) checksums.tasks.push_back({.params = task.params});
    return checksums;
  }

  TaskResult run(const Assignment& assignment, TaskContext& context) const override {
    if (assignment.phase < reduce_phase) return run_scan_task(assignment, context);
    if (assignment.phase == reduce_phase) return compare_share(assignment, context);
    if (assignment.phase == zones_phase)
      return check_zone_part(assignment, decode<IndexScan>(assignment.spec), context);
    if (assignment.phase == files_phase) {
      check_whole_file(decode<DataFile>(assignment.task_params), context);
      return {};
    }
    const auto share = decode<Share>(assignment.task_params);
    check_files_starting_in(decode<IndexScan>(assignment.spec).streams.at(share.stream).stored,
                            share.range, context);
    return {};
  }
};

}  // namespace

const JobKind& verify_kind() {
  static const VerifyKind kind;
  return kind;
}

}  // namespace sidekey
