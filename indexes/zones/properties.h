// What CREATE INDEX takes in its WITH.
#pragma once

#include "shared/model/catalog.h"

namespace sidekey {

using Properties = std::map<std::string, std::string>;

// Under their own spellings, and with the defaults that belong to the index. Refuses an unknown
// name, a bad value, and a property of another kind.
Properties settle_properties(std::string_view kind, const Properties& given);

// For a PropertyRule that takes `true` or `false`.
std::string settle_truth(const std::string& name, const std::string& value);

// REQUIRES, as do the functions below: settled properties.
bool property_is(const IndexDef& index, const std::string& name, std::string_view value);
bool zones_are_partitions(const IndexDef& index);
// `otherwise` is the worker's setting.
bool autoloads(const IndexDef& index, bool otherwise);

}  // namespace sidekey
