#include "query/reads.h"

#include "query/estimate.h"
#include "query/query.capnp.h"
#include "query/query.h"
#include "shared/base/text.h"
#include "shared/codec/wire_bridge.h"
#include "shared/model/limits.h"
#include "shared/store/data_file.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(QueryRequest)
SIDEKEY_WIRE_TYPE(QueryPage)
SIDEKEY_WIRE_TYPE(FileRequest)

namespace {

std::string read_index_file(Store& store, const Table& table, const FileRequest& request) {
  for (const auto& [name, index] : table.indexes)
    for (const Segment& segment : index.data.segments)
      for (const DataFile& file : segment.files)
        if (file.name == request.name && request.offset < file.bytes)
          return open_data_file(store, file)
              ->read_string(request.offset, std::min(4 * mebibyte, file.bytes - request.offset));
  refuse("{} is no longer a file of table {}; run the command again", quote(request.name),
         quote(table.name));
}

std::string read(FileCache& files, const ReadCall& call) {
  if (call.kind == query_read)
    return encode(run_query(files, *call.table, call.time_ms, call.threads,
                            decode<QueryRequest>(call.params)));
  if (call.kind == estimate_read)
    return encode(
        estimate_indexes(files, *call.table, call.time_ms, decode<EstimateRequest>(call.params)));
  if (call.kind == table_read) return encode(*call.table);
  if (call.kind == file_read)
    return read_index_file(files.store(), *call.table, decode<FileRequest>(call.params));
  refuse("this sidekey cannot read {}", quote(call.kind));
}

}  // namespace

Reply serve_read(FileCache& files, const ReadCall& call) {
  try {
    return {
        .id = call.id,
        .body = ReadResult{
            .revision = call.table->revision, .bytes = read(files, call), .time_ms = call.time_ms}};
  } catch (const std::exception&) {
    return {.id = call.id, .body = current_failure()};
  }
}

}  // namespace sidekey
