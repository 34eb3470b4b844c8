#include "worker/preload.h"

#include "indexes/index_kind.h"
#include "indexes/zones/properties.h"
#include "shared/base/log.h"
#include "tables/table_snapshot.h"

namespace sidekey {

void preload_indexes(FileCache& files, const Table& table, bool autoload_default) {
  for (const auto& [name, index] : table.indexes) {
    if (!wants_preloading(index) || !autoloads(index.def, autoload_default)) continue;
    try {
      snapshot_of(table)->preload(files, index);
      const bool whole = kind_of(index.def).preload(files, index);
      log_info("index {} of {} is {}", log_field("index", name), log_field("table", table.name),
               whole ? "in the cache" : "too large for the cache, and loads as needed");
    } catch (const std::exception& error) {
      log_warning("index {} of {} was not loaded: {}", log_field("index", name),
                  log_field("table", table.name), error.what());
    }
  }
}

}  // namespace sidekey
