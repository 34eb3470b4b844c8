#pragma once

#include "coordinator/errands.h"

namespace sidekey {

// Destroying it waits for the errands that have begun, and drops the others.
std::unique_ptr<Errands> errands_on_threads(std::function<void()> after_errand);

}  // namespace sidekey
