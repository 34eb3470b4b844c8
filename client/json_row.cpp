#include "client/json_row.h"

#include "shared/base/text.h"

namespace sidekey {

std::string json_row(std::span<const ColumnDef> columns, std::span<const Cell> row) {
  std::string json = "{";
  for (size_t i = 0; i < row.size(); ++i) {
    if (i > 0) json += ',';
    json += json_string(columns[i].name);
    json += ':';
    json += row[i].present ? format_json(columns[i].type, row[i]) : "null";
  }
  return json + '}';
}

}  // namespace sidekey
