#include "client/table_files.h"

#include "query/reads.h"
#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"

namespace sidekey {

void fetch_file(Client& client, const Table& table, const DataFile& file,
                const std::function<void(std::string_view)>& take) {
  RunningChecksum sum;
  for (FileRequest request{.name = file.name}; request.offset < file.bytes;) {
    const auto piece = client.call<ReadResult>(Read{.table = table.name,
                                                    .revision = table.revision,
                                                    .kind = file_read,
                                                    .params = encode(request)});
    sum.add(piece.bytes);
    take(piece.bytes);
    request.offset += piece.bytes.size();
  }
  if (sum.value() != file.checksum) fail_damaged(file.name, "its checksum has changed");
}

}  // namespace sidekey
