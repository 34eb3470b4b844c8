#include "jobs/compact/compact.h"

#include "jobs/compact/compact.capnp.h"
#include "jobs/compact/policy.h"
#include "jobs/compact/rewrite.h"
#include "shared/codec/wire_bridge.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(CompactRequest)
SIDEKEY_WIRE_TYPE(Rewrite)

namespace {

class CompactKind final : public JobKind {
 public:
  [[nodiscard]] std::optional<std::string> due(const Table& table,
                                               const Planning& planning) const override {
    return layers_to_merge(table, planning, false).empty()
               ? std::nullopt
               : std::optional(encode(CompactRequest()));
  }

  [[nodiscard]] Admission admit(const Planning& planning, JobId /*job*/,
                                const Submit& submit) const override {
    const Table& table = find_table(planning.catalog, submit.table);
    const auto layers =
        layers_to_merge(table, planning, decode<CompactRequest>(submit.request).thorough);
    return admit_rewrite(table, {.schema = table.schema,
                                 .layers = {layers.begin(), layers.end()},
                                 .time_ms = expiry_horizon(table, planning),
                                 .keeps_deletes = layers.data() != table.layers.data()});
  }

  [[nodiscard]] Step advance(const Job& job, const Planning& planning) const override {
    if (job.inputs.empty()) return Publication();
    if (auto phase = plan_rewrite_phase(job, planning.slots)) return std::move(*phase);
    const auto rewrite = decode<Rewrite>(job.spec);
    return Publication{.edits = {PutLayer{.table = job.table,
                                          .replaces_from = rewrite.layers.front().version,
                                          .layer = rewritten_layer(job, rewrite)}}};
  }

  TaskResult run(const Assignment& assignment, TaskContext& context) const override {
    return run_rewrite_task(assignment, context);
  }
};

}  // namespace

const JobKind& compact_kind() {
  static const CompactKind kind;
  return kind;
}

}  // namespace sidekey
