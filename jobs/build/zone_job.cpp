#include "jobs/build/zone_job.h"

#include <algorithm>

#include "indexes/zones/properties.h"
#include "indexes/zones/zone_part.h"
#include "jobs/sort/shuffle.h"
#include "jobs/sort/table_split.h"
#include "shared/attached/partitions.h"
#include "shared/codec/wire.h"
#include "shared/store/sst_writer.h"
#include "shared/table/layer_keys.h"

namespace sidekey {
namespace {

// An update makes a part again if any of its rows has changed, and a lookup visits every part.
constexpr uint64_t part_rows = 256 * 1024;
// A Bloom filter is sized from all its zone's values, which wait in memory until then.
constexpr uint32_t zone_rows_max = 1024 * 1024;
constexpr uint64_t range_rows_min = 8192;

// Cuts a range's rows into zones, and its zones into parts.
class PartCutter {
 public:
  PartCutter(const IndexScan& scan, TaskContext& context)
      : scan_(scan), index_(scan.streams.at(0).def), context_(context) {}

  void start_stripe(const OutsideFile* file) {
    std::string folder;
    std::string partition;
    if (const auto& table = scan_.attached; table && file != nullptr) {
      folder = folder_of(*table, *file);
      if (!index_.partitions.values.empty())
        partition = partition_text(*table, *file, index_.partitions.column);
    }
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

  const IndexScan& scan_;
  const IndexDef& index_;
  TaskContext& context_;
  std::string folder_;
  std::string partition_;
  std::unique_ptr<SstWriter> file_;
  std::unique_ptr<PartWriter> part_;
};

bool touches(FileCache& files, const TableView& changed, const KeyRange& range) {
  const Selection nothing;
  uint64_t stripes_read = 0;
  return std::ranges::any_of(changed.layers, [&](const Layer& layer) {
    LayerCursor cursor(files, layer, nothing, stripes_read);
    cursor.seek(range.start);
    return !cursor.done() && !range.ends_before(cursor.key());
  });
}

// A part whose rows no later layer touches is what it would be at the new version.
TaskResult survey_changed_parts(const IndexScan& scan, TaskContext& context) {
  const Segment& old = scan.standing.at(0);
  const TableView view = source_of(scan, scan.streams.at(0)).view;
  FileCache files(context.store());
  Survey survey{.kept = std::vector<Segment>(1)};
  Segment& kept = survey.kept[0];
  for (size_t part = 0; part < old.files.size(); ++part) {
    const KeyRange range = range_of_part(old, part);
    if (touches(files, view.after(old.version), range)) {
      survey.ranges.append_range(
          split_rows(files, view, rows_near(files, view, range) / part_rows, range));
    } else {
      kept.files.push_back(old.files[part]);
      kept.checksum += ZonePart(files, scan.streams[0].def, old.files[part]).directory().checksum;
    }
  }
  return {.summary = encode(survey)};
}

bool updates_parts(const IndexScan& scan) {
  return !scan.attached && !scan.standing.empty() && !scan.standing[0].files.empty();
}

}  // namespace

std::optional<Phase> plan_zone_phase(const Job& job, const IndexScan& scan, uint32_t slots) {
  const TableSource source = source_of(scan, scan.streams.at(0));
  if (job.phases.size() == split_phase)
    return updates_parts(scan) ? plan_survey(slots) : plan_split(source, range_rows_min, slots);
  if (job.phases.size() > map_phase) return std::nullopt;
  const Phase& split = job.phases[split_phase];
  return updates_parts(scan) ? plan_surveyed_ranges("zones", split, /*last=*/true)
                             : plan_last_ranges("zones", source, split);
}

TaskResult run_zone_task(const Assignment& assignment, const IndexScan& scan,
                         TaskContext& context) {
  const ScanStream& stream = scan.streams.at(0);
  if (assignment.phase == split_phase)
    return updates_parts(scan) ? survey_changed_parts(scan, context)
                               : run_split(assignment, source_of(scan, stream), context,
                                           {.index = &stream.def, .standing = scan.standing});
  RangeScanner scanner(source_of(scan, stream), assignment, context);
  PartCutter parts(scan, context);
  const uint64_t rows = scanner.scan(
      decode<KeyRange>(assignment.task_params), {.columns = {stream.def.key[0].column}},
      [&](const Batch& batch, Rows some) {
        parts.add(batch, some);
        return true;
      },
      [&](const OutsideFile* file) { parts.start_stripe(file); });
  parts.end_part();
  return {.files = std::move(parts.files),
          .rows = rows,
          .summary = encode(MapSummary{
              .streams = {{.checksum = parts.checksum, .left_out = scanner.changed_files()}}})};
}

std::vector<Segment> zone_segments(const Job& job, const IndexScan& scan) {
  const Phase& split = job.phases[split_phase];
  const Phase& zones = job.phases[map_phase];
  const StreamSummary written = summarise(zones, 1)[0];
  Segment made{.version = scan.streams.at(0).through,
               .checksum = written.checksum,
               .files = output_files(zones),
               .left_out = written.left_out};
  if (updates_parts(scan)) {
    const Segment kept = decode<Survey>(result_of(split.tasks.at(0)).summary).kept.at(0);
    made.files.append_range(kept.files);
    made.checksum += kept.checksum;
    std::ranges::sort(made.files, {}, &DataFile::first_key);
  } else if (!scan.attached) {
    require_all_rows_read(zones);
  }
  made.entries = total_rows(made.files);
  if (!scan.attached) return {made};
  return attached_segments(job, std::move(made));
}

}  // namespace sidekey
