#pragma once

#include "formats/text/json_view.h"
#include "tables/lake/logged_field.h"

namespace sidekey {

// `name_mapping` is the JSON of the table's property for files without ids, or empty.
std::vector<LoggedField> read_iceberg_schema(const JsonView& schema, std::string_view name_mapping);

}  // namespace sidekey
