// Waiting that gives up, and that Ctrl-C ends by an exception, so that destructors clean up.
#pragma once

#include <functional>
#include <string_view>

#include "shared/base/clock.h"

namespace sidekey {

// Far beyond what anything takes on a loaded machine: only a hang reaches it.
constexpr Millis local_patience{60'000};

// From now on, the signals that would end the process make every wait throw instead.
void catch_interrupts();
// Throws ErrorKind::stopped once such a signal has come.
void throw_if_interrupted();

// Polls `done`, and throws after local_patience. `what` completes "gave up waiting for".
void wait_for(std::string_view what, const std::function<bool()>& done);
// For work whose length depends on the user's data.
void wait_without_limit(const std::function<bool()>& done);
void let_pass(Millis duration);

}  // namespace sidekey
