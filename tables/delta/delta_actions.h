// The actions in a file of a Delta log. A checkpoint's rows come as the same JSON as a commit's
// lines.
#pragma once

#include <span>

#include "formats/text/json_view.h"
#include "shared/source/sources.h"

namespace sidekey {

// Gives `visit` the actions of the wanted kinds, as in `add`. Each is named by its kind.
void for_each_action(Sources& sources, const OutsideFile& file,
                     std::span<const std::string_view> kinds,
                     const std::function<void(const JsonView&)>& visit);

}  // namespace sidekey
