#include "jobs/load/load.h"

#include "jobs/load/load_rows.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

constexpr uint32_t inspect_phase = 0;
constexpr uint32_t sort_phase = 1;
constexpr uint32_t write_phase = 2;

void require_new(const Catalog& catalog, const std::string& table) {
  if (catalog.tables.contains(table))
    refuse("table {} already exists; load all of a table's files in one command", quote(table));
}

Phase plan_sort(const Job& job) {
  std::vector<FileShape> shapes;
  for (const Task& task : job.phases[inspect_phase].tasks)
    shapes.push_back(decode<FileShape>(result_of(task).summary));
  Phase sort{.name = "sort",
             .params = encode(plan_load(decode<LoadRequest>(job.spec), shapes)),
             .throttled = true};
  for (uint32_t file = 0; file < shapes.size(); ++file) {
    for (const FilePiece& piece : shapes[file].pieces) {
      sort.tasks.push_back({.params = encode(LoadPiece{.file = file, .piece = piece})});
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

Publication publish(const Job& job, const Planning& planning) {
  require_new(planning.catalog, job.table);
  const Phase& write = job.phases[write_phase];
  if (committed_rows(write) != write.rows)
    fail(ErrorKind::corrupt, "the table was not created: {} rows were read, and {} written",
         write.rows, committed_rows(write));
  const uint64_t version = planning.catalog.revision + 1;
  Layer layer{.version = version, .time_ms = planning.time_ms, .files = output_files(write)};
  layer.rows = total_rows(layer.files);
  Table table{.name = job.table,
              .version = version,
              .schema = decode<LoadPlan>(write.params).schema,
              .layers = {std::move(layer)}};
  return {.edits = {PutTable{.table = std::move(table)}}};
}

class LoadKind final : public JobKind {
 public:
  [[nodiscard]] Admission admit(const Catalog& catalog, JobId /*job*/,
                                const Submit& submit) const override {
    const auto request = decode<LoadRequest>(submit.request);
    require_name("a table", submit.table);
    require_name("a family", request.family);
    if (request.family.contains(':'))
      refuse("a family name cannot hold a colon: {}", quote(request.family));
    require_new(catalog, submit.table);
    for (const InputFile& file : request.files) format_of(file);
    return {.spec = submit.request, .inputs = submit.uploads};
  }

  [[nodiscard]] Step advance(const Job& job, const Planning& planning) const override {
    switch (job.phases.size()) {
      case inspect_phase:
        return Phase{.name = "inspect",
                     .tasks = std::vector<Task>(decode<LoadRequest>(job.spec).files.size())};
      case sort_phase: return plan_sort(job);
      case write_phase: return plan_write(job, planning.slots);
      default: return publish(job, planning);
    }
  }

  TaskResult run(const Assignment& assignment, TaskContext& context) const override {
    const auto request = decode<LoadRequest>(assignment.spec);
    if (assignment.phase == inspect_phase)
      return {.summary = encode(
                  open_source(request, request.files.at(assignment.task), context)->inspect())};
    const auto plan = decode<LoadPlan>(assignment.phase_params);
    if (assignment.phase == sort_phase)
      return sort_piece(request, plan, decode<LoadPiece>(assignment.task_params), context);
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
