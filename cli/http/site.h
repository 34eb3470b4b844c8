// What a server answers over HTTP. Each serves on the listener, if that has a server, until its
// result is destroyed.
#pragma once

#include <memory>

#include "cli/http/listener.h"
#include "cli/http/monitoring.h"
#include "shared/rpc/token.h"

namespace sidekey {

// Health and metrics.
[[nodiscard]] std::shared_ptr<void> serve_worker_site(const HttpListener& listener,
                                                      const WorkerNode& worker);

// Those, the API and the console.
[[nodiscard]] std::shared_ptr<void> serve_coordinator_site(const HttpListener& listener,
                                                           Nodes nodes, const Token& token);

}  // namespace sidekey
