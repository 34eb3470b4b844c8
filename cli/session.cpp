#include "cli/session.h"

#include "cli/job_runner.h"
#include "cli/row_printer.h"
#include "shared/base/text.h"

namespace sidekey {

Session::Session(const Arguments& arguments, Intent intent) {
  // Wrong usage must show before anything is done, not when its result is printed.
  output_format(arguments);
  if (arguments.has("connect")) {
    if (arguments.has("data")) fail(ErrorKind::usage, "give either --data or --connect, not both");
    client_ = std::make_unique<Client>(arguments.list("connect"));
    return;
  }
  if (arguments.has("detach"))
    fail(ErrorKind::usage,
         "--detach needs a server to carry on with the job; start `sidekey serve`, and add "
         "--connect");
  const std::filesystem::path directory = data_directory(arguments);
  if (intent != Intent::create && !std::filesystem::exists(directory / "log"))
    refuse("there is no sidekey data in {}; load a table first, or give --data or --connect",
           quote(directory.string()));

  coordinator_ = std::make_unique<CoordinatorNode>(arguments, "");
  worker_ = std::make_unique<WorkerNode>(
      arguments, intent == Intent::read ? WorkerRole::embedded_reader : WorkerRole::embedded,
      coordinator_.get());
  client_ =
      std::make_unique<Client>(std::vector{Endpoint::neighbour_address}, &coordinator_->endpoint());
  // A job is cut to suit the workers that the master knows.
  while (client_->call<ProcessList>(ListProcesses()).processes.size() < 2) continue;
}

void Session::finish_upkeep() {
  if (embedded()) wait_for_upkeep(*client_);
}

}  // namespace sidekey
