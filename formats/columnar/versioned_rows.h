// Files whose rows count only as some table format's log says. Reading them directly would revive
// deleted rows.
#pragma once

#include "formats/columnar/columnar_file.h"

namespace sidekey {

constexpr std::string_view hive_acid = "a Hive ACID";

[[noreturn]] void refuse_format(
    const std::string& uri, std::string_view format, std::string_view mark,
    std::string_view advice = "export the table to plain Parquet or ORC, and use that");

// Refuses a file whose columns are those of Hive's row versions.
void refuse_acid_file(const ColumnarFile& file);

}  // namespace sidekey
