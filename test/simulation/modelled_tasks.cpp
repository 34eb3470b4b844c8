#include "test/simulation/modelled_tasks.h"

#include <array>

#include "jobs/build/reduce.h"
#include "jobs/shuffle/merge_phase.h"
#include "shared/codec/wire.h"
#include "shared/model/limits.h"
#include "shared/sort/sorter.h"

namespace sidekey::sim {
namespace {

// Sizes as W4 has them on lineitem.
struct StreamModel {
  size_t key_bytes;
  size_t mark_bytes;
  double sorted_bytes;  // Of one entry.
  double run_bytes;
  double index_bytes;
};
constexpr std::array<StreamModel, 3> stream_models{{
    {.key_bytes = 12, .mark_bytes = 8, .sorted_bytes = 20, .run_bytes = 9, .index_bytes = 7},
    {.key_bytes = 15, .mark_bytes = 8, .sorted_bytes = 29, .run_bytes = 17, .index_bytes = 16},
    {.key_bytes = 36, .mark_bytes = 16, .sorted_bytes = 44, .run_bytes = 21, .index_bytes = 17},
}};
constexpr uint64_t file_rows = 260'000;
constexpr uint64_t table_row_bytes = 46;

// How shared/store/s3 makes its requests.
constexpr uint64_t requests_to_open = 4;  // The size, the tail, the index and the directory.
constexpr uint64_t scan_window_bytes = 4 * mebibyte;
constexpr uint64_t slice_window_bytes_max = 64 * mebibyte;
constexpr uint64_t slices_at_once = 8;
constexpr uint64_t upload_part_bytes = 10 * mebibyte;

// What a task waits for. The processor's time is about what one pass over an entry takes here.
constexpr double request_ms = 30;
constexpr double bytes_per_ms = 80'000;
constexpr double entry_ms = 70e-6;

// A key is a place from 0 to 1, as a big-endian number of 48 bits.
constexpr size_t place_bytes = 6;
constexpr double places = 0x1p48;

std::string key_at(double place, size_t size) {
  std::string key;
  append_fixed(key, std::byteswap(static_cast<uint64_t>(place * places) << 16));
  key.resize(size);
  return key;
}

double place_of(std::string_view key, double if_empty) {
  if (key.empty()) return if_empty;
  uint64_t number = 0;
  for (const char byte : key.substr(0, place_bytes))
    number = (number << 8) | static_cast<uint8_t>(byte);
  return static_cast<double>(number) / places;
}

uint64_t part_of(uint64_t whole, double share) {
  return static_cast<uint64_t>(static_cast<double>(whole) * share);
}

// So that the counts of neighbouring ranges add up exactly.
uint64_t count_in(const KeyRange& range, uint64_t whole) {
  return part_of(whole, place_of(range.end, 1)) - part_of(whole, place_of(range.start, 0));
}

uint64_t pieces_of(uint64_t bytes, uint64_t piece) { return (bytes + piece - 1) / piece; }

class ModelledTask {
 public:
  ModelledTask(const Assignment& assignment, TaskContext& context, World& world,
               BigBuildResult& counts)
      : assignment_(assignment), context_(context), world_(world), counts_(counts) {}

  TaskResult map() {
    const auto range = decode<KeyRange>(assignment_.task_params);
    const auto scan = decode<IndexScan>(assignment_.spec);
    TaskResult result;
    for (const DataFile& file : scan.layers.at(0).files) {
      world_.require(file.first_key >= range.start && !range.ends_before(file.first_key),
                     "a map task is told of a file outside its range");
      result.rows += file.rows;
      read(requests_to_open + pieces_of(file.bytes, scan_window_bytes), file.bytes, 1);
    }
    MapSummary summary;
    for (uint32_t stream = 0; stream < stream_models.size(); ++stream) {
      const StreamModel& model = stream_models.at(stream);
      WrittenRun run = write_run(stream, result.rows);
      const size_t marks = marks_per_task(assignment_.tasks);
      for (size_t i = 0; i < marks; ++i) {
        const double place = static_cast<double>(i) / static_cast<double>(marks);
        run.marks.push_back(
            {.key = key_at(place, model.mark_bytes), .offset = part_of(run.file.bytes, place)});
      }
      summary.streams.push_back({.samples = sample(model, result.rows), .indexes = {run.index()}});
      result.files.push_back(run.file);
    }
    result.summary = encode(summary);
    return result;
  }

  TaskResult merge(uint64_t table_rows) {
    const auto task = decode<MergeTask>(assignment_.task_params);
    const Share& share = task.share;
    read_slices();
    const uint64_t group_rows = table_rows / counts_.tasks.at("map") * task.maps.count;
    WrittenRun run = write_run(share.stream, count_in(share.range, group_rows));
    const double start = place_of(share.range.start, 0);
    const double width = place_of(share.range.end, 1) - start;
    for (ByteReader cuts(assignment_.phase_params); !cuts.empty();) {
      const std::string_view cut = cuts.sized();
      run.marks.push_back({.key = std::string(cut),
                           .offset = part_of(run.file.bytes, (place_of(cut, 0) - start) / width)});
    }
    return {.files = {run.file}, .rows = run.file.rows, .summary = encode(run.index())};
  }

  TaskResult reduce(uint64_t table_rows) {
    const auto share = decode<Share>(assignment_.task_params);
    const StreamModel& model = stream_models.at(share.stream);
    read_slices();
    const uint64_t entries = count_in(share.range, table_rows);
    counts_.share_entries_max = std::max(counts_.share_entries_max, entries);
    DataFile file = write("sst", entries, model.index_bytes);
    file.first_key = key_at(place_of(share.range.start, 0), model.key_bytes);
    return {.files = {file}, .rows = entries, .summary = encode(ReduceSummary())};
  }

  [[nodiscard]] Millis time() const { return Millis(static_cast<int64_t>(ms_)); }

 private:
  void read(uint64_t requests, uint64_t bytes, uint64_t at_once) {
    counts_.reads += requests;
    counts_.bytes_read += bytes;
    ms_ += (request_ms * static_cast<double>(requests) / static_cast<double>(at_once)) +
           (static_cast<double>(bytes) / bytes_per_ms);
  }

  void read_slices() {
    uint64_t bytes = 0;
    for (const RunSlice& slice : assignment_.slices) bytes += slice.bytes;
    const uint64_t refills = pieces_of(bytes, context_.memory_bytes() / 2);
    for (const RunSlice& slice : assignment_.slices)
      read(std::max(refills, pieces_of(slice.bytes, slice_window_bytes_max)), slice.bytes,
           slices_at_once);
  }

  DataFile write(std::string_view extension, uint64_t entries, double entry_bytes) {
    const uint64_t bytes = part_of(entries, entry_bytes);
    const uint64_t requests =
        bytes < upload_part_bytes ? 1 : pieces_of(bytes, upload_part_bytes) + 2;
    counts_.writes += requests;
    ms_ += (request_ms * static_cast<double>(requests)) +
           (static_cast<double>(bytes) / bytes_per_ms) + (entry_ms * static_cast<double>(entries));
    return {.name = context_.new_file_name(extension), .bytes = bytes, .rows = entries};
  }

  WrittenRun write_run(uint32_t stream, uint64_t entries) {
    WrittenRun run{.file = write("run", entries, stream_models.at(stream).run_bytes),
                   .block_bytes_max = 64 * kibibyte};
    run.file.stream = stream;
    return run;
  }

  std::vector<Sample> sample(const StreamModel& model, uint64_t rows) {
    constexpr uint64_t shifts = uint64_t{1} << 30;
    const size_t count = samples_per_task(assignment_.tasks);
    const double shift = static_cast<double>(world_.below(shifts)) / shifts;
    std::vector<Sample> samples;
    samples.reserve(count);
    for (size_t i = 0; i < count; ++i)
      samples.push_back(
          {.key = key_at((static_cast<double>(i) + shift) / static_cast<double>(count),
                         model.key_bytes),
           .weight = part_of(rows, model.sorted_bytes + entry_weight) / count});
    return samples;
  }

  const Assignment& assignment_;
  TaskContext& context_;
  World& world_;
  BigBuildResult& counts_;
  double ms_ = 0;
};

}  // namespace

Table modelled_table(uint64_t rows) {
  const auto column = [](const std::string& name, TypeKind kind) {
    return ColumnDef{.name = "cf:" + name, .type = {.kind = kind}};
  };
  Table table{.name = "lineitem",
              .version = 1,
              .schema = {.families = {{.name = "cf"}}},
              .layers = {{.version = 1, .rows = rows}},
              .generation = 1};
  for (const char* name : {"orderkey", "partkey", "suppkey", "shipdate", "price", "discount"})
    table.schema.columns.push_back(column(name, TypeKind::int64));
  table.schema.columns.push_back(column("comment", TypeKind::string));
  table.schema.key = {table.schema.columns[0]};
  for (uint64_t first = 0; first < rows; first += file_rows) {
    const uint64_t count = std::min(file_rows, rows - first);
    table.layers[0].files.push_back(
        {.name = fmt::format("data/loaded-{}.sst", first / file_rows),
         .bytes = count * table_row_bytes,
         .rows = count,
         .first_key = key_at(static_cast<double>(first) / static_cast<double>(rows), 8)});
  }
  return table;
}

TaskResult ModelledBuild::run(const Assignment& assignment, TaskContext& context) const {
  // A copy of a slow task counts too, as its requests do.
  ++counts_.tasks[assignment.phase];
  if (assignment.phase == merge_phase_name && assignment.task == 0) ++counts_.merge_phases;
  ModelledTask task(assignment, context, *world, counts_);
  TaskResult result;
  if (assignment.phase == "map")
    result = task.map();
  else if (assignment.phase == merge_phase_name)
    result = task.merge(rows_);
  else if (assignment.phase == "reduce")
    result = task.reduce(rows_);
  else
    refuse("the model has no {} phase, so the table must be larger", assignment.phase);
  world->sleep(task.time());
  return result;
}

}  // namespace sidekey::sim
