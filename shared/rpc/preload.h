#pragma once

#include <string>

namespace sidekey {

// The kind of a ReadCall that no client made, and that has no answer: the table's zone indexes have
// changed, or the worker is new, so it may bring them into its cache.
inline const std::string preload_read = "preload";

}  // namespace sidekey
