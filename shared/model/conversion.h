// From one type to another: the one rule for loads, attached files and `retype`.
#pragma once

#include "shared/model/value.h"

namespace sidekey {

// Whether every cell of `from` is, as it lies, the same value of `to`.
bool is_held_alike(Type from, Type to);

// The same value as a cell of `to`, or nothing if that has none. FLOAT and DOUBLE round. Between
// text and BINARY the bytes stay, and otherwise a value goes by way of its text. The result may
// point into `cell`, `text` or `scratch`; `text` is left with the value's text if that was needed.
std::optional<Cell> convert_cell(Type from, Type to, Cell cell, std::string& text,
                                 std::string& scratch);

// The narrowest type that holds the values of both, if there is one. Nanoseconds win over
// microseconds, although they reach only from 1677 to 2262.
std::optional<Type> common_type(Type a, Type b);

}  // namespace sidekey
