// What a server answers over HTTP. Each serves on the listener, if that has a server, until its
// result is destroyed.
#pragma once

#include <memory>

#include "client/advice/recommend.h"
#include "server/http/listener.h"
#include "server/http/monitoring.h"
#include "shared/rpc/token.h"

namespace sidekey {

// Health and metrics.
[[nodiscard]] std::shared_ptr<void> serve_worker_site(const HttpListener& listener,
                                                      const WorkerNode& worker);

// Health, metrics, the API and the console. `command` words each recommendation for a shell.
[[nodiscard]] std::shared_ptr<void> serve_coordinator_site(const HttpListener& listener,
                                                           Nodes nodes, const Token& token,
                                                           const AdviceWording& command);

}  // namespace sidekey
