#include "cli/column_types.h"

#include "cli/row_printer.h"
#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/schema.h"

namespace sidekey {

std::map<std::string, Type> parse_types(std::string_view taker,
                                        const std::vector<std::string>& items) {
  std::map<std::string, Type> types;
  for (const std::string& item : items) {
    const size_t sign = item.rfind('=');
    const auto type = sign == std::string::npos ? std::nullopt : parse_type(item.substr(sign + 1));
    if (!type)
      fail(ErrorKind::usage,
           "{} takes COLUMN=TYPE, and {} is not that; the types are STRING, CHAR, BYTE, "
           "SHORT, INTEGER, LONG, FLOAT, DOUBLE, DECIMAL(p,s), BOOLEAN, DATE, TIME, "
           "TIMESTAMP, TIMESTAMPTZ, INTERVAL, UUID and BINARY",
           taker, quote(item));
    if (!types.emplace(item.substr(0, sign), *type).second)
      fail(ErrorKind::usage, "column {} is given a type twice", quote(item.substr(0, sign)));
  }
  return types;
}

void print_column_types(const Arguments& arguments, const Table& table) {
  RowPrinter printer(output_format(arguments), {text_column("column"), text_column("type")});
  for (const ColumnDef& column : table.schema.columns)
    printer.print(
        {Cell::of(display_name(table.schema, column.name)), Cell::of(type_name(column.type))});
  printer.finish();
}

}  // namespace sidekey
