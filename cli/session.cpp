#include "cli/session.h"

#include "cli/job_runner.h"
#include "cli/row_printer.h"
#include "shared/base/text.h"
#include "shared/rpc/address.h"

namespace sidekey {

Session::Session(const Arguments& arguments, Intent intent)
    : node_arguments_(arguments), intent_(intent) {
  // Wrong usage must show before anything is done, not when its result is printed.
  output_format(arguments);
  if (arguments.has("connect")) {
    if (arguments.has("data")) fail(ErrorKind::usage, "give either --data or --connect, not both");
    client_ = std::make_unique<Client>(arguments.list("connect"), nullptr, token_source(arguments));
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

  locks_.emplace(directory);
  const std::string socket = std::string(local_socket_mark) + locks_->socket_path();
  node_arguments_.options["connect"] = {socket};
  take_free_roles();
  client_ = coordinator_ ? std::make_unique<Client>(std::vector{Endpoint::neighbour_address},
                                                    &coordinator_->endpoint())
                         : std::make_unique<Client>(std::vector{socket});
  client_->stand_by(quote(directory.string()), [this] { take_free_roles(); });
  // A job is cut to suit the workers that the master knows.
  while (worker_ && client_->call<ProcessList>(ListProcesses()).processes.size() < 2) continue;
}

// What was started before this process became the holder reaches it by the socket's address.
void Session::take_free_roles() {
  if (!locks_) return;
  if (!coordinator_ && locks_->try_to_hold())
    coordinator_ = std::make_unique<CoordinatorNode>(node_arguments_, /*listen=*/"",
                                                     /*http_url=*/"", locks_->socket_path());
  if (!runs_tasks_ && intent_ != Intent::read && locks_->try_to_run_tasks()) {
    runs_tasks_ = true;
    worker_.reset();
  }
  if (!worker_ && (coordinator_ || runs_tasks_))
    worker_ = std::make_unique<WorkerNode>(
        node_arguments_, runs_tasks_ ? WorkerRole::embedded : WorkerRole::embedded_reader,
        coordinator_.get());
}

void Session::finish_upkeep() {
  if (runs_tasks_) wait_for_upkeep(*client_);
}

}  // namespace sidekey
