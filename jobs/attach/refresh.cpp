#include "jobs/attach/refresh.h"

#include <algorithm>

#include "indexes/new_columns.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "tables/drift.h"

namespace sidekey {
namespace {

bool keeps_every_column(Table table, const Attachment& newer) {
  return std::ranges::all_of(take_attachment(table, newer), [](const auto& each) {
    const auto& [now, has_same_cells] = each.second;
    return has_same_cells && now && now->name == each.first;
  });
}

class RefreshKind final : public JobKind {
 public:
  [[nodiscard]] Admission admit(const Planning& planning, JobId job,
                                const Submit& submit) const override {
    const Table& table = find_table(planning.catalog, submit.table);
    const auto drift = decode<Drift>(submit.request);
    // Another job has changed the table since the look, and so knew at least as much.
    if (!drift.attachment || drift.basis != attachment_mark(table)) return {};
    return {.edits = {refreshed_table(planning, job, table, *drift.attachment)}};
  }

  [[nodiscard]] Step advance(const Job& /*job*/, const Planning& /*planning*/) const override {
    return Publication();
  }
};

}  // namespace

PutTable refreshed_table(const Planning& planning, JobId job, const Table& table,
                         Attachment newer) {
  const bool only_adds = keeps_every_column(table, newer);
  const bool adds_any = newer.columns.size() != table.schema.columns.size();
  PutTable put{.table = with_new_columns(table, std::move(newer))};
  for (auto& [name, index] : put.table.indexes) {
    const auto other = planning.jobs.find(index.job);
    const bool is_busy = other != planning.jobs.end() && other->second.state == JobState::running &&
                         is_kept_up(table.indexes.at(name));
    const bool gains_columns = adds_any && !index.def.stored.families.empty();
    if (!is_busy || (only_adds && !gains_columns)) continue;
    if (!other->second.upkeep)
      refuse(
          "the columns of table {} have changed, and job {} is still at work on its index {}; wait "
          "for it, or cancel it",
          quote(table.name), index.job, quote(name));
    index.job = job;
  }
  return put;
}

const JobKind& refresh_kind() {
  static const RefreshKind kind;
  return kind;
}

}  // namespace sidekey
