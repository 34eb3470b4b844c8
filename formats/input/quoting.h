#pragma once

#include <cstdint>

namespace sidekey {

// Where it is unsaid, double quotes enclose fields, unless a file could well mean them as text.
// With `backslash`, a quote or backslash inside them has a backslash before it, as Spark writes.
enum class Quoting : uint8_t { unsaid, double_quotes, none, backslash };

}  // namespace sidekey
