// What CREATE INDEX takes in its WITH.
#pragma once

#include <optional>

#include "shared/model/catalog.h"

namespace sidekey {

using Properties = std::map<std::string, std::string>;

// Under their own spellings, and with the defaults that belong to the index. Refuses an unknown
// name, a bad value, and a property of another kind.
Properties settle_properties(IndexKind kind, const Properties& given);

// These three REQUIRE settled properties.
bool zones_are_partitions(const IndexDef& index);
double false_positive_rate(const IndexDef& index);
bool is_mapped(const IndexDef& index);

// `otherwise` is the worker's setting.
bool autoloads(const IndexDef& index, bool otherwise);

}  // namespace sidekey
