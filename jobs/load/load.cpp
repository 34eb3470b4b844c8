#include "jobs/load/load.h"

#include <unordered_map>

#include "indexes/global/entry_encoder.h"
#include "jobs/build/new_generation.h"
#include "jobs/load/fit_check.h"
#include "jobs/load/load_rows.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

constexpr uint32_t inspect_phase = 0;
constexpr uint32_t sort_phase = 1;
constexpr uint32_t write_phase = 2;

FileShape inspect(const LoadRequest& request, InputFile file, TaskContext& context) {
  if (!file.uri.empty()) look_up(file, context.sources());
  FileShape shape = open_source(request, file, context)->inspect();
  shape.bytes = file.bytes;
  shape.identity = file.identity;
  return shape;
}

Phase plan_sort(const Job& job) {
  std::vector<FileShape> shapes;
  for (const Task& task : job.phases[inspect_phase].tasks)
    shapes.push_back(decode<FileShape>(result_of(task).summary));
  Phase sort{.name = "sort",
             .params = encode(plan_load(decode<LoadSpec>(job.spec), shapes)),
             .throttled = true};
  for (uint32_t file = 0; file < shapes.size(); ++file) {
    for (const FilePiece& piece : shapes[file].pieces) {
      sort.tasks.push_back({.params = encode(LoadPiece{.file = file,
                                                       .piece = piece,
                                                       .bytes = shapes[file].bytes,
                                                       .identity = shapes[file].identity})});
      sort.rows += piece.rows;
    }
  }
  return sort;
}

Phase plan_write(const Job& job, uint32_t slots) {
  const Phase& sort = job.phases[sort_phase];
  Phase write{.name = "write", .params = sort.params, .rows = sort.rows};
  for (const Share& share : plan_shares(summarise(sort, 1), slots))
    write.tasks.push_back({.params = encode(share)});
  return write;
}

// Puts, other loads and new indexes may have given a column a type since the load was planned.
void require_same_types(const Table& table, const Schema& loaded) {
  Selection typed{.columns = table.schema.columns};
  for (const auto& [name, index] : table.indexes) select_index_cells(index.def, typed);
  std::unordered_map<std::string_view, Type> types;
  for (const auto& [name, type] : typed.columns) types[name] = type;
  for (const auto& [name, type] : loaded.columns)
    if (const auto standing = types.find(name); standing != types.end() && standing->second != type)
      refuse("column {} is a {} in the table or its indexes, and a {} in this load; use --types",
             quote(name), type_name(standing->second), type_name(type));
}

PutLayer layer_on_top(const Table& table, const LoadPlan& plan, Layer layer,
                      const Planning& planning) {
  require_same_types(table, plan.schema);
  Schema grown{.families = table.schema.families};
  for (const Family& family : plan.schema.families) add_family(grown, family);
  const bool numbered = plan.schema.key.empty();
  if (numbered && table.last_row_number != plan.last_row_number)
    refuse("rows were added to {} during the load, and took its row numbers; load again",
           quote(table.name));
  layer.version = planning.catalog.revision + 1;
  return {
      .table = table.name,
      .replaces_from = layer.version,
      .layer = layer,
      .new_families = plan.schema.families,
      .new_columns = unknown_columns(table.schema, plan.schema.columns),
      .last_row_number = numbered ? plan.last_row_number + static_cast<int64_t>(layer.rows) : 0};
}

Step publish(const Job& job, const Planning& planning) {
  const Phase& write = job.phases[write_phase];
  if (committed_rows(write) != write.rows)
    fail(ErrorKind::corrupt, "nothing was loaded: {} rows were read, and {} written", write.rows,
         committed_rows(write));
  const auto spec = decode<LoadSpec>(job.spec);
  const auto plan = decode<LoadPlan>(write.params);
  Layer layer{
      .time_ms = planning.time_ms, .files = output_files(write), .oldest_ms = planning.time_ms};
  layer.rows = total_rows(layer.files);

  Publication publication{.output = std::to_string(layer.rows)};
  std::optional<Phase> check;
  if (spec.before && spec.request.mode != LoadMode::replace) {
    const Table& table = find_table(planning.catalog, job.table);
    publication.edits.emplace_back(layer_on_top(table, plan, layer, planning));
    check = plan_fit_check(table, layer, job.phases.back());
  } else {
    if (!spec.before && planning.catalog.tables.contains(job.table))
      refuse("table {} was created during the load; load again", quote(job.table));

    PutTable put = new_generation(planning, job.table, plan.schema, layer);
    put.table.last_row_number = plan.schema.key.empty() ? static_cast<int64_t>(layer.rows) : 0;
    check = plan_fit_check(put.table, layer, job.phases.back());
    publication.edits.emplace_back(std::move(put));
  }
  if (check) return std::move(*check);
  return publication;
}

class LoadKind final : public JobKind {
 public:
  [[nodiscard]] bool changes_rows() const override { return true; }

  [[nodiscard]] Admission admit(const Planning& planning, JobId /*job*/,
                                const Submit& submit) const override {
    LoadSpec spec{.request = decode<LoadRequest>(submit.request)};
    require_name("a table", submit.table);
    if (Schema trial; !spec.request.family.empty())
      add_family(trial, {.name = spec.request.family});
    for (const InputFile& file : spec.request.files) format_of(file);
    const auto found = planning.catalog.tables.find(submit.table);
    if (found == planning.catalog.tables.end())
      return {.spec = encode(spec), .inputs = submit.uploads};

    const Table& table = found->second;
    require_enabled(table);
    require_writable(table);
    if (table.schema.key.empty() && spec.request.mode == LoadMode::merge)
      refuse("table {} already exists, and has no key to match rows by; say --append or --replace",
             quote(table.name));
    spec.before = table.schema;
    const bool replaces = spec.request.mode == LoadMode::replace;
    if (!replaces) spec.last_row_number = table.last_row_number;
    return {.spec = encode(spec),
            .inputs = submit.uploads,
            .generation = table.generation,
            .pin = {.version = replaces ? table.version : 0}};
  }

  // Only a replacing load pins a version. It must not erase writes that its user never saw.
  [[nodiscard]] std::optional<std::string> obsolete(const Job& job,
                                                    const Catalog& catalog) const override {
    if (job.pin.version == 0 || find_table(catalog, job.table).version == job.pin.version)
      return std::nullopt;
    return "the table was written to meanwhile; stop its writers, and replace it again";
  }

  [[nodiscard]] Step advance(const Job& job, const Planning& planning) const override {
    switch (job.phases.size()) {
      case inspect_phase:
        return Phase{.name = "inspect",
                     .tasks = std::vector<Task>(decode<LoadSpec>(job.spec).request.files.size()),
                     .percent_of_rest = 25};
      case sort_phase: return plan_sort(job);
      case write_phase: return plan_write(job, planning.slots);
      default: return publish(job, planning);
    }
  }

  TaskResult run(const Assignment& assignment, TaskContext& context) const override {
    if (assignment.phase > write_phase) return run_fit_check(assignment, context);
    LoadRequest request = decode<LoadSpec>(assignment.spec).request;
    if (assignment.phase == inspect_phase)
      return {.summary = encode(inspect(request, request.files.at(assignment.task), context))};
    const auto plan = decode<LoadPlan>(assignment.phase_params);
    if (assignment.phase == sort_phase) {
      const auto piece = decode<LoadPiece>(assignment.task_params);
      if (InputFile& file = request.files.at(piece.file); !file.uri.empty()) {
        file.bytes = piece.bytes;
        file.identity = piece.identity;
      }
      return sort_piece(request, plan, piece, context);
    }
    return write_rows(request, plan, decode<Share>(assignment.task_params), assignment.inputs,
                      context);
  }
};

}  // namespace

const JobKind& load_kind() {
  static const LoadKind kind;
  return kind;
}

}  // namespace sidekey
