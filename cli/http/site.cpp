#include "cli/http/site.h"

namespace sidekey {

std::shared_ptr<void> serve_site(const HttpListener& listener, Nodes nodes) {
  if (!listener.server) return nullptr;
  return listener.server->serve([nodes] {
    return [nodes](Exchange& exchange) {
      if (!answer_monitoring(exchange, nodes))
        throw HttpError(HttpStatus::not_found, "there is no such page");
    };
  });
}

}  // namespace sidekey
