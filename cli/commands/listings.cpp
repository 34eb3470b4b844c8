#include "cli/catalog_listing.h"
#include "cli/cluster_listings.h"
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

int print_processes(const Arguments& arguments) {
  list_processes(Session(arguments, Intent::read).client().call<ProcessList>(ListProcesses()))
      .print(output_format(arguments));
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
          .run = print_processes};
}

}  // namespace sidekey
