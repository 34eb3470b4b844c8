#include "query/reads.h"

#include "query/coverage.h"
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
SIDEKEY_WIRE_TYPE(Coverage)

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

std::string read_page(FileCache& files, const ReadCall& call, std::optional<QueryUsage>& usage) {
  const auto request = decode<QueryRequest>(call.params);
  QueryShape shape;
  const QueryPage page = run_query(files, *call.table, call.time_ms, call.threads, request, &shape);
  if (!request.explain)
    usage = {.indexes = page.indexes,
             .shape = std::move(shape),
             .bytes_read = page.bytes_read,
             .rows_matched = page.matches,
             .first_page = !request.cursor};
  return encode(page);
}

std::string read(FileCache& files, const ReadCall& call) {
  if (call.kind == estimate_read)
    return encode(
        estimate_indexes(files, *call.table, call.time_ms, decode<EstimateRequest>(call.params)));
  if (call.kind == coverage_read)
    return encode(find_coverage(files, *call.table, !call.params.empty()));
  if (call.kind == table_read) return encode(*call.table);
  if (call.kind == file_read)
    return read_index_file(files.store(), *call.table, decode<FileRequest>(call.params));
  refuse("this sidekey cannot read {}", quote(call.kind));
}

}  // namespace

Reply serve_read(FileCache& files, const ReadCall& call) {
  try {
    ReadResult result{.revision = call.table->revision, .time_ms = call.time_ms};
    result.bytes =
        call.kind == query_read ? read_page(files, call, result.usage) : read(files, call);
    return {.id = call.id, .body = std::move(result)};
  } catch (const std::exception&) {
    return {.id = call.id, .body = current_failure()};
  }
}

}  // namespace sidekey
