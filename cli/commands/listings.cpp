#include "cli/catalog_listing.h"
#include "cli/commands/commands.h"
#include "cli/row_printer.h"
#include "cli/session.h"

namespace sidekey {
namespace {

int print_tables(const Arguments& arguments) {
  list_tables(Session(arguments, Intent::read).client().call<TableList>(GetTables()).tables)
      .print(output_format(arguments));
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
          .run = print_tables};
}

Command cluster_command() {
  return {.name = "cluster",
          .summary = "List the master, the standby and the workers",
          .example = "sidekey cluster --connect 127.0.0.1:7410,127.0.0.1:7420",
          .options = with_client_options({}),
          .run = list_processes};
}

}  // namespace sidekey
