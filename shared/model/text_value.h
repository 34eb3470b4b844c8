// A STRING beside a number or a typed literal stands for the value that it spells.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "shared/model/spelling.h"
#include "shared/model/type.h"

namespace sidekey {

// Bytes that are equal for equal values, and ordered as the values are; nothing if `text` spells no
// value of the kind. DECIMAL stands for any number, and each kind with a date for any date or time.
// `dates` says how to read one that is not in the plain spelling.
std::optional<std::string> ordered_value(TypeKind kind, std::string_view text,
                                         Spelling dates = Spelling::plain);

}  // namespace sidekey
