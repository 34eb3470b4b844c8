#pragma once

#include "shared/source/sources.h"

namespace sidekey {

// A Read that names no table. It takes a uri, and gives input_mark() of that.
inline const std::string input_mark_read = "input-mark";

// Differs once a file that a load of `uri` would read has come, gone or changed.
std::string input_mark(Sources& sources, const std::string& uri);

}  // namespace sidekey
