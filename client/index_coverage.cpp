#include "client/index_coverage.h"

#include "query/reads.h"
#include "shared/codec/wire.h"

namespace sidekey {

Coverage read_coverage(Client& client, const Table& table, bool count_rows) {
  if (table.indexes.empty() || snapshot_of(table)->rows_changed_after(0)) return {};
  try {
    return decode<Coverage>(
        client
            .call<ReadResult>(Read{
                .table = table.name, .kind = coverage_read, .params = count_rows ? "rows" : ""})
            .bytes);
  } catch (const Error& error) {
    // Its indexes are still worth showing, not least so that they can be dropped.
    if (error.kind() == ErrorKind::stopped) throw;
    client.listener().notice(fmt::format("Warning: {}", error.what()));
    return {};
  }
}

bool is_in_sync(const Table& table, const Index& index, const Coverage& coverage) {
  if (const auto changed = snapshot_of(table)->rows_changed_after(index.data.version()))
    return *changed == 0;
  const auto found = coverage.indexes.find(index.def.name);
  return found != coverage.indexes.end() && found->second.files_behind == 0;
}

}  // namespace sidekey
