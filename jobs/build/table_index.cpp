#include "jobs/build/table_index.h"

#include "jobs/build/segment_job.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"

namespace sidekey {
namespace {

void require_editable(const Index& index) {
  const std::string name = quote(index.def.name);
  if (index.def.kind != IndexKind::table)
    refuse("index {} is a {} index, not a table index", name, kind_name(index.def.kind));
  if (index.def.layout.origin == IndexOrigin::recommended)
    refuse("index {} was recommended, so it can be dropped but not edited", name);
  if (index.state == IndexState::dropping) refuse("index {} is being dropped", name);
}

void require_one_base(const Table& table, const IndexDef& base) {
  for (const auto& [name, index] : table.indexes)
    if (name != base.name && index.def.layout.origin == IndexOrigin::base)
      refuse("table {} already has a base index, {}", quote(table.name), quote(name));
}

class TableIndexKind final : public BuildingKind {
 public:
  [[nodiscard]] Admission admit(const Planning& planning, JobId job,
                                const Submit& submit) const override {
    const Table& table = find_table(planning.catalog, submit.table);
    const auto request = decode<TableIndexRequest>(submit.request);
    const IndexDef def = define_table_index(table, request);
    if (request.base) require_one_base(table, def);
    Index index{.def = def, .state = IndexState::building};
    if (request.replace) {
      // It keeps its old definition and files, and so serves, until the job publishes.
      const Index& old = find_index(table, def.name);
      require_editable(old);
      if (is_built(old)) index = old;
    } else {
      require_new_or_failed(table, def);
    }
    index.job = job;
    Admission admission = admit_segments(
        table, {{.def = def, .through = table.version, .time_ms = planning.time_ms}}, 1);
    admission.edits.emplace_back(PutIndex{.table = table.name, .index = std::move(index)});
    return admission;
  }
};

}  // namespace

const JobKind& table_index_kind() {
  static const TableIndexKind kind;
  return kind;
}

}  // namespace sidekey
