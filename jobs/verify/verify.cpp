#include "jobs/verify/verify.h"

#include <algorithm>

#include "indexes/global/entry_cursor.h"
#include "indexes/global/entry_decoder.h"
#include "jobs/build/index_scan.h"
#include "jobs/sort/merger.h"
#include "jobs/verify/verify.capnp.h"
#include "shared/base/text.h"
#include "shared/codec/wire_bridge.h"
#include "shared/model/key_codec.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(IndexVerdict)
SIDEKEY_WIRE_TYPE(VerifyReport)

namespace {

constexpr size_t examples_max = 100;

std::string describe_row(const IndexScan& scan, const IndexDef& index, std::string_view key) {
  try {
    return format_row_key(scan.row_key, row_key_of(index, key));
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
    if (file.first_key < range.start || range.ends_before(file.first_key)) continue;
    RunningChecksum sum;
    const auto opened = open_data_file(context.store(), file);
    constexpr uint64_t step = uint64_t{1} << 20;
    for (uint64_t offset = 0; offset < file.bytes; offset += step) {
      sum.add(opened->read_string(offset, std::min(step, file.bytes - offset)));
      context.advance(0);
    }
    if (sum.value() != file.checksum) fail_damaged(file.name, "its checksum has changed");
  }
}

TaskResult compare_share(const Assignment& assignment, TaskContext& context) {
  const auto scan = decode<IndexScan>(assignment.spec);
  const auto share = decode<Share>(assignment.task_params);
  const ScanStream& index = scan.streams.at(share.stream);
  IndexVerdict verdict;
  const auto note = [&](uint64_t& count, const char* problem, std::string_view key) {
    ++count;
    if (verdict.examples.size() < examples_max)
      verdict.examples.push_back({.problem = problem, .row = describe_row(scan, index.def, key)});
  };

  Merger expected = merge_share(share, assignment.inputs, context);
  const std::vector<DataFile> files = files_as_found(index.stored, share.range, context.store());
  FileCache cache(context.store());
  EntryCursor stored(cache, files);
  Progress progress(context);
  bool more_expected = expected.next();
  bool more_stored = stored.seek(share.range);
  while (more_expected || more_stored) {
    if (!more_expected || (more_stored && stored.key() < expected.key())) {
      note(verdict.extra, "extra", stored.key());
      more_stored = stored.next();
      continue;
    }
    if (!more_stored || expected.key() != stored.key()) {
      note(verdict.missing, "missing", expected.key());
    } else {
      if (expected.value() != stored.value()) note(verdict.wrong, "wrong", stored.key());
      more_stored = stored.next();
    }
    progress.count(expected.key().size() + expected.value().size());
    more_expected = expected.next();
  }
  verdict.entries = progress.report();
  return {.rows = verdict.entries, .summary = encode(verdict)};
}

VerifyReport collect_report(const Job& job, const IndexScan& scan) {
  VerifyReport report;
  for (const ScanStream& stream : scan.streams)
    if (!std::ranges::contains(report.indexes, stream.def.name, &IndexVerdict::index))
      report.indexes.push_back({.index = stream.def.name});
  for (const Task& task : job.phases[reduce_phase].tasks) {
    const auto part = decode<IndexVerdict>(result_of(task).summary);
    IndexVerdict& verdict = *std::ranges::find(
        report.indexes, scan.streams.at(decode<Share>(task.params).stream).def.name,
        &IndexVerdict::index);
    verdict.entries += part.entries;
    verdict.missing += part.missing;
    verdict.extra += part.extra;
    verdict.wrong += part.wrong;
    verdict.examples.append_range(part.examples);
    verdict.examples.resize(std::min(verdict.examples.size(), examples_max));
  }
  return report;
}

class VerifyKind final : public JobKind {
 public:
  [[nodiscard]] Admission admit(const Planning& planning, JobId /*job*/,
                                const Submit& submit) const override {
    const Table& table = find_table(planning.catalog, submit.table);
    std::vector<ScanStream> streams;
    for (const Index& index : built_indexes(table, decode<IndexNames>(submit.request).names)) {
      uint64_t after = 0;
      for (const Segment& segment :
           index.data.segments.empty() ? std::vector<Segment>(1) : index.data.segments)
        streams.push_back({.def = index.def,
                           .after = std::exchange(after, segment.version),
                           .through = segment.version,
                           .time_ms = index.data.time_ms,
                           .stored = segment.files});
    }
    if (streams.empty()) refuse("table {} has no built index to verify", quote(table.name));
    return admit_scan(table, std::move(streams));
  }

  [[nodiscard]] Step advance(const Job& job, const Planning& planning) const override {
    if (job.phases.size() <= reduce_phase) return plan_scan_phase(job, planning.slots, "compare");
    const VerifyReport report = collect_report(job, decode<IndexScan>(job.spec));
    const bool alike = std::ranges::all_of(
        report.indexes, [](const IndexVerdict& each) { return each.examples.empty(); });
    if (!alike || job.phases.size() > checksum_phase) return Publication{.output = encode(report)};
    Phase checksums{.name = "checksum"};
    for (const Task& task : job.phases[reduce_phase].tasks)
      checksums.tasks.push_back({.params = task.params});
    return checksums;
  }

  TaskResult run(const Assignment& assignment, TaskContext& context) const override {
    if (assignment.phase < reduce_phase) return run_scan_task(assignment, context);
    if (assignment.phase == reduce_phase) return compare_share(assignment, context);
    const auto share = decode<Share>(assignment.task_params);
    check_files_starting_in(decode<IndexScan>(assignment.spec).streams.at(share.stream).stored,
                            share.range, context);
    return {};
  }

 private:
  static constexpr uint32_t checksum_phase = reduce_phase + 1;
};

}  // namespace

const JobKind& verify_kind() {
  static const VerifyKind kind;
  return kind;
}

}  // namespace sidekey
