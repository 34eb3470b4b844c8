#pragma once

#include <span>

#include "server/http/api.h"

namespace sidekey {

// Finds the request's route, checks its token, and runs it.
void dispatch(std::span<const Route> routes, const ApiTokens& tokens, ApiCall call);

}  // namespace sidekey
