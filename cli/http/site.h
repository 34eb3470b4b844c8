#pragma once

#include <memory>

#include "cli/http/listener.h"
#include "cli/http/monitoring.h"

namespace sidekey {

// Answers on the listener, if it has a server, until the result is destroyed.
[[nodiscard]] std::shared_ptr<void> serve_site(const HttpListener& listener, Nodes nodes);

}  // namespace sidekey
