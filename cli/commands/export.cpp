#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/paged_query.h"
#include "cli/parquet_file.h"
#include "cli/row_printer.h"
#include "cli/session.h"
#include "indexes/global/entry_encoder.h"
#include "query/reads.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "shared/model/schema.h"
#include "shared/store/data_file.h"
#include "shared/store/directory_store.h"

namespace sidekey {
namespace {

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
    for (const DataFile& file : index.data.files) {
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

  PagedQuery pages(client, table.name, table.revision, request);
  ParquetFile file(folder.create("000001.parquet", Durability::synced),
                   pages.summary().result.columns);
  pages.for_each([&](std::span<const Cell> row) {
    file.add(row);
    return true;
  });
  file.finish();
}

int export_index(const Arguments& arguments) {
  const bool as_sst = arguments.choice("as", {"sst", "parquet"}) == "sst";
  const std::string& directory = arguments.operands[2];
  if (std::filesystem::exists(directory) &&
      (!std::filesystem::is_directory(directory) || !std::filesystem::is_empty(directory)))
    refuse("{} is in the way; export to a new or empty directory", quote(directory));
  const auto folder = open_store(directory);
  Session session(arguments, Intent::read);
  const Table table = session.client().table(arguments.operands[0]);
  const Index& index = find_index(table, arguments.operands[1]);
  if (!is_built(index))
    refuse("index {} is {}, so it has no entries to export", quote(index.def.name),
           state_name(index.state));

  create_synced_directories(folder->uri());
  (as_sst ? export_ssts : export_parquet)(session.client(), table, index, *folder);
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
