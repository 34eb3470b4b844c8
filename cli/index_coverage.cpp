#include "cli/index_coverage.h"

#include "cli/output.h"
#include "query/reads.h"
#include "shared/codec/wire.h"
#include "shared/table/table_view.h"

namespace sidekey {

Coverage read_coverage(Client& client, const Table& table, bool count_rows) {
  if (!table.attached || table.indexes.empty()) return {};
  try {
    return decode<Coverage>(
        client
            .call<ReadResult>(Read{
                .table = table.name, .kind = coverage_read, .params = count_rows ? "rows" : ""})
            .bytes);
  } catch (const Error& error) {
    // Its indexes are still worth showing, not least so that they can be dropped.
    if (error.kind() == ErrorKind::stopped) throw;
    tell(fmt::format("Warning: {}", error.what()));
    return {};
  }
}

bool is_in_sync(const Table& table, const Index& index, const Coverage& coverage) {
  if (!table.attached) return TableView::of(table, 0).after(index.data.version()).layers.empty();
  const auto found = coverage.indexes.find(index.def.name);
  return found != coverage.indexes.end() && found->second.files_behind == 0;
}

}  // namespace sidekey
