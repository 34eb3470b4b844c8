#include "jobs/shuffle/merge_phase.h"

#include "shared/codec/wire.h"
#include "shared/sort/merger.h"

namespace sidekey {

Brief brief_merge(const Job& job, const Phase& map, const Phase& phase, const Task& task) {
  const auto merge = decode<MergeTask>(task.params);
  return {.phase_params = phase.params.substr(merge.cuts_start, merge.cuts_bytes),
          .slices = slices_for(job, map, merge.share)};
}

TaskResult run_merge(const Assignment& assignment, TaskContext& context) {
  const Share share = decode<MergeTask>(assignment.task_params).share;
  std::vector<std::string_view> cuts;
  for (ByteReader in(assignment.phase_params); !in.empty();) cuts.push_back(in.sized());
  auto run = merge_into_run(merge_slices(assignment.slices, share.range, context), cuts, context,
                            /*counts_rows=*/true);
  if (!run) return {};
  run->file.stream = share.stream;
  return {.files = {run->file}, .rows = run->file.rows, .summary = encode(run->index())};
}

}  // namespace sidekey
