#include "test/simulation/small_jobs.h"

#include <deque>
#include <set>

#include "jobs/shuffle/shuffle.h"
#include "shared/codec/wire.h"
#include "shared/model/limits.h"

namespace sidekey::sim {
namespace {

// The kinds whose `map` or `sort` phase returns a MapSummary.
const std::set<std::string> shuffling_kinds{"build", "load", "table-index", "update", "verify"};
// Makes about 15 rows weigh as much as the smallest share.
constexpr uint64_t weight_factor = 3000;
// Makes 16 changed rows call for an update.
constexpr uint64_t rows_factor = 256;
constexpr size_t padding_bytes = 65 * kibibyte;

class SmallKind final : public JobKind {
 public:
  SmallKind(const JobKind& real, bool as_if_large) : real_(real), as_if_large_(as_if_large) {}

  [[nodiscard]] std::optional<std::string> due(const Table& table,
                                               const Planning& planning) const override {
    Table larger = table;
    for (Layer& layer : larger.layers) layer.rows *= rows_factor;
    return real_.due(larger, planning);
  }

  [[nodiscard]] Admission admit(const Planning& planning, JobId job,
                                const Submit& submit) const override {
    return real_.admit(planning, job, submit);
  }

  [[nodiscard]] Step advance(const Job& job, const Planning& planning) const override {
    Planning few_slots = planning;
    few_slots.slots = 1;
    if (as_if_large_) few_slots.fan_in = 2;
    Step step = real_.advance(job, few_slots);
    if (auto* phase = std::get_if<Phase>(&step); phase != nullptr && as_if_large_ &&
                                                 job.kind == "build" && phase->name == "reduce" &&
                                                 phase->params.empty())
      phase->params.resize(padding_bytes);
    return step;
  }

  [[nodiscard]] std::optional<std::string> obsolete(const Job& job,
                                                    const Catalog& catalog) const override {
    return real_.obsolete(job, catalog);
  }

  [[nodiscard]] std::vector<CatalogEdit> undo(const Job& job, const Catalog& catalog,
                                              const Failure& cause) const override {
    return real_.undo(job, catalog, cause);
  }

  [[nodiscard]] Briefer briefer(const Job& job) const override { return real_.briefer(job); }

  TaskResult run(const Assignment& assignment, TaskContext& context) const override {
    TaskResult result = real_.run(assignment, context);
    if (assignment.phase != "map" && assignment.phase != "sort") return result;
    auto summary = decode<MapSummary>(result.summary);
    for (StreamSummary& stream : summary.streams)
      for (Sample& sample : stream.samples) sample.weight *= weight_factor;
    result.summary = encode(summary);
    return result;
  }

 private:
  const JobKind& real_;
  bool as_if_large_;
};

JobKinds wrap_kinds(bool as_if_large) {
  static std::deque<SmallKind> wrappers;
  JobKinds kinds = job_kinds();
  for (auto& [name, kind] : kinds)
    if (shuffling_kinds.contains(name)) kind = &wrappers.emplace_back(*kind, as_if_large);
  return kinds;
}

}  // namespace

const JobKinds& small_job_kinds(bool as_if_large) {
  static const JobKinds plain = wrap_kinds(false);
  static const JobKinds padded = wrap_kinds(true);
  return as_if_large ? padded : plain;
}

}  // namespace sidekey::sim
