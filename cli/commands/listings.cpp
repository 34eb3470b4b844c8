#include "cli/commands/commands.h"
#include "cli/row_printer.h"
#include "cli/session.h"
#include "shared/model/schema.h"
#include "shared/table/table_view.h"

namespace sidekey {
namespace {

int list_tables(const Arguments& arguments) {
  const auto list = Session(arguments, Intent::read).client().call<TableList>(GetTables());
  RowPrinter printer(
      output_format(arguments),
      {text_column("name"), text_column("key"), number_column("columns"), number_column("rows"),
       number_column("layers"), number_column("bytes"), number_column("indexes")});
  for (const Table& table : list.tables) {
    std::string key;
    for (const ColumnDef& column : table.schema.key)
      key += fmt::format("{}{}", key.empty() ? "" : ",", display_name(table.schema, column.name));
    uint64_t bytes = 0;
    for (const Layer& layer : table.layers) bytes += total_bytes(layer.files);
    printer.print({text_cell(table.name), text_cell(key), number_cell(table.schema.columns.size()),
                   number_cell(TableView::of(table, 0).stored_rows()),
                   number_cell(table.layers.size()), number_cell(bytes),
                   number_cell(table.indexes.size())});
  }
  printer.finish();
  return 0;
}

int list_processes(const Arguments& arguments) {
  const auto list = Session(arguments, Intent::read).client().call<ProcessList>(ListProcesses());
  RowPrinter printer(output_format(arguments),
                     {text_column("address"), text_column("role"), number_column("term"),
                      number_column("slots"), number_column("running")});
  for (const ProcessStatus& process : list.processes) {
    const bool worker = process.role == "worker";
    printer.print({text_cell(process.address), text_cell(process.role), number_cell(process.term),
                   worker ? number_cell(process.slots) : Cell(),
                   worker ? number_cell(process.running) : Cell()});
  }
  printer.finish();
  return 0;
}

}  // namespace

Command tables_command() {
  return {.name = "tables",
          .summary = "List the tables",
          .example = "sidekey tables",
          .options = with_client_options({}),
          .run = list_tables};
}

Command cluster_command() {
  return {.name = "cluster",
          .summary = "List the master, the standby and the workers",
          .example = "sidekey cluster --connect 127.0.0.1:7410,127.0.0.1:7420",
          .options = with_client_options({}),
          .run = list_processes};
}

}  // namespace sidekey
