#include "jobs/load/load_phases.h"

#include "formats/text/text_source.h"
#include "jobs/load/fit_check.h"
#include "jobs/load/load_rows.h"
#include "jobs/load/ordered_rows.h"
#include "jobs/load/rejects.h"
#include "jobs/load/survey.h"
#include "jobs/load/table_parts.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"

namespace sidekey {
namespace {

template <class Summary>
std::vector<Summary> summaries_of(const Phase& phase) {
  std::vector<Summary> summaries;
  summaries.reserve(phase.tasks.size());
  for (const Task& task : phase.tasks)
    summaries.push_back(decode<Summary>(result_of(task).summary));
  return summaries;
}

std::vector<FileShape> shapes_so_far(const Job& job) {
  const Phase* survey = find_phase(job, {"survey"});
  auto shapes = summaries_of<FileShape>(*survey);
  for (const Phase& inspect : std::span(survey + 1, &job.phases.back() + 1))
    for (const Task& task : inspect.tasks)
      extend_shape(shapes.at(decode<TextRange>(task.params).position),
                   decode<FileShape>(result_of(task).summary));
  return shapes;
}

// A phase that reads every piece, as `reading` does.
Phase read_again(const Phase& reading, std::string name) {
  const uint32_t percent = name == "copy" ? 100 : 0;
  Phase phase{.name = std::move(name),
              .params = reading.params,
              .throttled = true,
              .rows = reading.rows,
              .percent_of_rest = percent};
  for (const Task& task : reading.tasks) phase.tasks.push_back({.params = task.params});
  return phase;
}

Phase plan_reading(const LoadSpec& spec, std::vector<FileShape> shapes) {
  Phase phase;
  for (uint32_t file = 0; file < shapes.size(); ++file) {
    for (const FilePiece& piece : shapes[file].pieces)
      phase.tasks.push_back({.params = encode(LoadPiece{.file = file, .piece = piece})});
    phase.rows += shapes[file].rows();
  }
  phase.params = encode(plan_load(spec, std::move(shapes)));
  phase.throttled = !is_worth_probing(phase);
  phase.name = phase.throttled ? "sort" : "probe";
  return phase;
}

Phase plan_merge_or_write(const Job& job, const Planning& planning) {
  const Phase& sort = phase_named(job, "sort");
  return plan_shuffle(job, sort, 1, planning,
                      {.name = "write",
                       .params = sort.params,
                       .rows = sort.rows - total_rows(rejects_of(sort).files)});
}

std::optional<Phase> plan_rejects(const Phase& reading) {
  const RejectsFiles rejects = rejects_of(reading);
  if (rejects.files.empty()) return std::nullopt;
  return Phase{.name = "rejects", .tasks = {{.params = encode(rejects)}}};
}

}  // namespace

bool adds_to_table(const LoadSpec& spec) {
  return spec.before && spec.request.mode != LoadMode::replace;
}

std::optional<Phase> next_load_phase(const Job& job, const Planning& planning) {
  auto spec = decode<LoadSpec>(job.spec);
  if (find_phase(job, {"list", "survey"}) == nullptr)
    return plan_listing(spec.request).or_else([&] {
      return std::optional(plan_survey(spec.request, {}));
    });
  const Phase& last = job.phases.back();
  if (last.name == "list") return plan_survey(spec.request, summaries_of<FoundFiles>(last));
  if (last.name == "survey" || last.name == "inspect") {
    auto shapes = shapes_so_far(job);
    if (auto inspect = plan_inspection(shapes, /*may_guess=*/last.name == "survey")) return inspect;
    if (adds_to_table(spec))
      spec.last_row_number = find_table(planning.catalog, job.table).last_row_number;
    return plan_reading(spec, std::move(shapes));
  }
  if (last.name == "probe") return read_again(last, is_in_order(last) ? "copy" : "sort");
  if (last.name == "copy") return is_in_order(last) ? plan_rejects(last) : read_again(last, "sort");
  if (last.name == "sort" || last.name == merge_phase_name)
    return plan_merge_or_write(job, planning);
  if (last.name == "write") return plan_rejects(*find_phase(job, {"sort"}));
  return std::nullopt;
}

Brief brief_load_task(const Job& job, const Phase& phase, const Task& task) {
  if (phase.name == merge_phase_name)
    return brief_merge(job, phase_named(job, "sort"), phase, task);
  Brief brief = whole_brief(job, phase, task);
  if (phase.name == "write")
    brief.slices = slices_for(job, phase_named(job, "sort"), decode<Share>(task.params));
  return brief;
}

TaskResult run_load_task(const Assignment& assignment, TaskContext& context) {
  const std::string& phase = assignment.phase;
  const std::string& params = assignment.task_params;
  if (phase == "rejects")
    return {.summary = read_rejects(decode<RejectsFiles>(params), context.store())};
  if (phase == merge_phase_name) return run_merge(assignment, context);
  if (phase == "check") return run_fit_check(assignment, context);
  const auto spec = decode<LoadSpec>(assignment.spec);
  if (phase == "list") {
    const auto operand = decode<FoundFile>(params);
    if (auto parts =
            list_table_parts(spec.request.files.at(operand.operand), operand.operand, context))
      return std::move(*parts);
    return {.summary = encode(list_files(operand, context.sources()))};
  }
  if (phase == "survey")
    return {.summary = encode(survey_file(spec, decode<FoundFile>(params), context))};
  if (phase == "inspect") {
    const auto range = decode<TextRange>(params);
    return {.summary = encode(inspect_text(file_task(spec, range.file, context), range))};
  }
  const auto plan = [&] { return decode<LoadPlan>(assignment.phase_params); };
  if (phase == "probe") return probe_piece(spec, plan(), decode<LoadPiece>(params), context);
  if (phase == "copy") return copy_piece(spec, plan(), decode<LoadPiece>(params), context);
  if (phase == "sort")
    return sort_piece(spec, plan(), decode<LoadPiece>(params), assignment.tasks, context);
  if (phase == "write")
    return write_rows(spec.request, plan(), decode<Share>(params), assignment.slices, context);
  refuse("a load has no phase {}", quote(phase));
}

}  // namespace sidekey
