#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/job_runner.h"
#include "cli/paged_query.h"
#include "cli/parquet_file.h"
#include "cli/row_printer.h"
#include "cli/session.h"
#include "indexes/global/entry_encoder.h"
#include "jobs/update/update.h"
#include "query/reads.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "shared/model/schema.h"
#include "shared/store/data_file.h"
#include "shared/store/directory_store.h"

namespace sidekey {
namespace {

// Its files then stay for this connection, whatever is written meanwhile.
Table pin_table(Client& client, const std::string& name) {
  return decode<Table>(client.call<ReadResult>(Read{.table = name, .kind = table_read}).bytes);
}

void copy_file(Client& client, const Table& table, const DataFile& file, DataFileWriter copy) {
  while (copy.size() < file.bytes) {
    const FileRequest request{.name = file.name, .offset = copy.size()};
    copy.append(client
                    .call<ReadResult>(Read{.table = table.name,
                                           .revision = table.revision,
                                           .kind = file_read,
                                           .params = encode(request)})
                    .bytes);
  }
  if (copy.finish().checksum != file.checksum) fail_damaged(file.name, "its checksum has changed");
}

void export_ssts(Client& client, const Table& table, const Index& index, Store& folder) {
  std::vector<std::string> started;
  try {
    for (const DataFile& file : index.data.segments.at(0).files) {
      DataFileWriter copy(folder, fmt::format("{:06}.sst", started.size() + 1), Durability::synced);
      started.push_back(fmt::format("{:06}.sst", started.size() + 1));
      copy_file(client, table, file, std::move(copy));
    }
  } catch (const std::exception&) {
    // Some of the files would ingest without complaint, as a short index.
    for (const std::string& name : started) folder.remove(name);
    throw;
  }
}

void export_parquet(Client& client, const Table& table, const Index& index, Store& folder) {
  Selection held;
  select_index_cells(index.def, held);
  QueryRequest request{.use_index = index.def.name};
  for (const ColumnDef& column : held.columns) request.columns.push_back(column.name);
  for (const ColumnDef& column : table.schema.columns)
    if (std::ranges::contains(held.families, family_of(column.name)) &&
        !position_of(held, column.name))
      request.columns.push_back(column.name);
  request.columns.emplace_back(row_key_name);

  PagedQuery pages(client, table.name, request);
  ParquetFile file(folder.create("000001.parquet", Durability::synced),
                   pages.summary().result.columns);
  pages.for_each([&](const ResultRow& row) {
    file.add(row.cells);
    return true;
  });
  file.finish();
}

// SSTs are copied as they lie, so they must be one segment with nothing changed or expired since.
bool is_whole(const Table& table, const Index& index) {
  const TableView view = TableView::of(table, SystemClock().calendar_time().count());
  return index.data.segments.size() == 1 && view.after(index.data.version()).layers.empty() &&
         !view.may_have_expired_since(index.data.time_ms);
}

int export_index(const Arguments& arguments) {
  const bool as_sst = arguments.choice("as", {"sst", "parquet"}) == "sst";
  const std::string& directory = arguments.operands[2];
  if (std::filesystem::exists(directory) &&
      (!std::filesystem::is_directory(directory) || !std::filesystem::is_empty(directory)))
    refuse("{} is in the way; export to a new or empty directory", quote(directory));
  const auto folder = open_store(directory);
  Session session(arguments, Intent::run_jobs);
  Client& client = session.client();
  const std::vector<std::string> names{arguments.operands[1]};
  Table table = pin_table(client, arguments.operands[0]);
  if (as_sst && !is_whole(table, built_indexes(table, names)[0])) {
    run_step(client, "update", table.name, encode(UpdateRequest{.names = names, .rebuild = true}));
    table = pin_table(client, table.name);
  }
  const Index index = built_indexes(table, names)[0];
  if (as_sst && index.data.segments.size() != 1)
    fail(ErrorKind::unavailable,
         "the index was updated just as it was to be copied; run the command again");

  create_synced_directories(folder->uri());
  (as_sst ? export_ssts : export_parquet)(client, table, index, *folder);
  RowPrinter printer(output_format(arguments), {text_column("file"), number_column("bytes")});
  for (const std::string& name : folder->list(""))
    printer.print({Cell::of((std::filesystem::path(directory) / name).string()),
                   number_cell(folder->open(name)->size())});
  printer.finish();
  return 0;
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .operands = "TABLE INDEX DIRECTORY",
          .operands_min = 3,
          .operands_max = 3,
          .summary = "Write an index as SST files that RocksDB ingests, or as Parquet",
          .example = "sidekey export flights by_tail ./by_tail",
          .options = with_client_options(
              {{.name = "as", .value = "sst|parquet", .help = "The files' format (default: sst)"}}),
          .run = export_index};
}

}  // namespace sidekey
