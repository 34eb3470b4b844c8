#include "jobs/build/zone_job.h"

#include <algorithm>

#include "indexes/zones/properties.h"
#include "indexes/zones/zone_part.h"
#include "jobs/shuffle/shuffle.h"
#include "shared/codec/wire.h"
#include "shared/store/sst_writer.h"

namespace sidekey {
namespace {

// An update makes a part again if any of its rows has changed, and a lookup visits every part.
constexpr uint64_t part_rows = 256 * 1024;
// A Bloom filter is sized from all its zone's values, which wait in memory until then.
constexpr uint32_t zone_rows_max = 1024 * 1024;
constexpr uint64_t zone_range_rows_min = 8192;

// Cuts a range's rows into zones, and its zones into parts.
class PartCutter {
 public:
  PartCutter(const IndexDef& index, TaskContext& context) : index_(index), context_(context) {}

  void start_stripe(const RangeScanner& scanner) {
    const std::string folder = scanner.folder();
    const std::string partition =
        index_.partitions.values.empty() ? "" : scanner.partition(index_.partitions.column);
    // Dropping a partition from the index then frees whole files.
    if (std::exchange(partition_, partition) != partition) end_part();
    if (std::exchange(folder_, folder) != folder || !zones_are_partitions(index_)) end_zone();
  }

  void add(const Batch& batch, Rows rows) {
    if (part_ && part_->rows_in_zone() + rows.size() > zone_rows_max) end_zone();
    if (!part_) {
      file_ = std::make_unique<SstWriter>(context_.store(), context_.new_file_name("sst"),
                                          SstLayout::entries);
      part_ = std::make_unique<PartWriter>(
          index_, [this](std::string_view key, std::string_view value) { file_->add(key, value); });
    }
    part_->add(batch, rows);
  }

  void end_part() {
    if (!part_) return;
    const PartDirectory& directory = part_->finish();
    DataFile& written = files.emplace_back(file_->finish());
    written.rows = part_->rows();
    written.first_key = directory.zones.at(0).first_key;
    checksum += directory.checksum;
    part_.reset();
  }

  std::vector<DataFile> files;
  uint64_t checksum = 0;

 private:
  void end_zone() {
    if (part_) part_->end_zone();
    if (part_ && part_->rows() >= part_rows) end_part();
  }

  const IndexDef& index_;
  TaskContext& context_;
  std::string folder_;
  std::string partition_;
  std::unique_ptr<SstWriter> file_;
  std::unique_ptr<PartWriter> part_;
};

SurveyRequest zone_survey(const IndexScan& scan, FileCache& files) {
  const IndexDef& index = scan.streams.at(0).def;
  return {
      .partitions = index.partitions,
      .standing = scan.standing,
      .sieve = [&](Segment& segment, const auto& keep) { keep_parts(files, index, segment, keep); },
      .part_rows = part_rows};
}

}  // namespace

std::optional<Phase> plan_zone_phase(const Job& job, const IndexScan& scan, uint32_t slots) {
  if (job.phases.empty()) return plan_split(rows_to_scan(scan), zone_range_rows_min, slots);
  if (last_phase(job) == "split")
    return plan_ranges("zones", job.phases.back(), rows_to_scan(scan), /*last=*/true);
  return std::nullopt;
}

TaskResult run_zone_task(const Assignment& assignment, const IndexScan& scan,
                         TaskContext& context) {
  const ScanStream& stream = scan.streams.at(0);
  const Table table = table_of(scan);
  const auto snapshot = snapshot_of(table, stream.time_ms, stream.through);
  if (assignment.phase == "split") {
    FileCache files(context.store());
    return run_split(assignment, *snapshot, context, zone_survey(scan, files));
  }

  const auto scanner = snapshot->scanner(context, listing_of(assignment), /*after=*/0);
  PartCutter parts(stream.def, context);
  const uint64_t rows = scanner->scan(
      decode<KeyRange>(assignment.task_params), {.columns = {stream.def.key[0].column}},
      [&](const Batch& batch, Rows some) {
        parts.add(batch, some);
        return true;
      },
      [&] { parts.start_stripe(*scanner); });
  parts.end_part();
  return {.files = std::move(parts.files),
          .rows = rows,
          .summary = encode(MapSummary{
              .streams = {{.checksum = parts.checksum, .left_out = scanner->left_out()}}})};
}

Segment zone_segment(const Phase& zones, const IndexScan& scan) {
  require_all_rows_read(zones, rows_to_scan(scan));
  const StreamSummary written = summarise(zones, 1)[0];
  Segment made{
      .checksum = written.checksum, .files = output_files(zones), .left_out = written.left_out};
  made.entries = total_rows(made.files);
  return made;
}

}  // namespace sidekey
