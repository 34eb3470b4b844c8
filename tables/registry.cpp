#include "shared/base/text.h"
#include "tables/files/files_snapshot.h"
#include "tables/layered/layered_snapshot.h"
#include "tables/table_snapshot.h"

namespace sidekey {

std::unique_ptr<TableSnapshot> snapshot_of(const Table& table, int64_t time_ms, uint64_t version) {
  using Opener = std::unique_ptr<TableSnapshot> (*)(const Table&, int64_t, uint64_t);
  // The log stores these names, so they must never change.
  static const std::map<std::string_view, Opener> kinds{
      {"files", open_files_snapshot},
      {"layered", open_layered_snapshot},
  };
  const std::string_view name = table.attached ? std::string_view(table.attached->kind) : "layered";
  const auto kind = kinds.find(name);
  if (kind == kinds.end())
    refuse("table {} is of the kind {}, which this sidekey lacks; use a newer sidekey",
           quote(table.name), quote(name));
  return kind->second(table, time_ms, version);
}

}  // namespace sidekey
