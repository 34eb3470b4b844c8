#include "cli/shell/hbase_reads.h"

#include "cli/output.h"
#include "cli/paged_query.h"
#include "shared/model/hbase_bytes.h"

namespace sidekey {
namespace {

constexpr size_t first_column_width = 22;

bool take_selecting_option(const HBaseCall& call, const std::string& name, const RubyValue& value,
                           QueryRequest& request) {
  if (name == "COLUMN" || name == "COLUMNS") {
    request.columns.append_range(call.texts(value));
  } else if (name == "FILTER") {
    std::ignore = call.text(value);
    request.filter = value.unexpanded;
  } else {
    return false;
  }
  return true;
}

bool take_row_option(const HBaseCall& call, const std::string& name, const RubyValue& value,
                     QueryRequest& request) {
  RowBound bound;
  if (name == "STARTROW")
    bound.comparison = Comparison::at_least;
  else if (name == "STOPROW" || name == "ENDROW")
    bound.comparison = Comparison::less;
  else if (name == "ROWPREFIXFILTER")
    bound.prefix = true;
  else
    return false;
  bound.key = call.text(value);
  // As in HBase, an empty key is no bound.
  if (!bound.key.empty()) request.row_bounds.push_back(std::move(bound));
  return true;
}

// As in HBase, a row that has none of the columns asked for is left out.
void print_cells(const HBaseCall& call, const QueryRequest& request, bool with_rows) {
  PagedQuery pages(call.client(), call.text(0), request);
  const std::vector<ColumnDef>& columns = pages.summary().result.columns;
  print_out("{:<{}} {}\n", with_rows ? "ROW" : "COLUMN", first_column_width + 1,
            with_rows ? "COLUMN+CELL" : "CELL");
  uint64_t rows = 0;
  pages.for_each([&](const ResultRow& row) {
    bool shown = false;
    for (size_t i = 1; i < columns.size(); ++i) {
      if (!row.cells[i].present) continue;
      shown = true;
      const std::string name = to_string_binary(columns[i].name);
      print_out(" {:<{}} {}timestamp={}, value={}\n",
                with_rows ? to_string_binary(row.cells[0].bytes) : name, first_column_width,
                with_rows ? "column=" + name + ", " : "", row.times_ms[i],
                to_string_binary(format_cell(columns[i].type, row.cells[i])));
    }
    return !shown || ++rows != request.rows_max;
  });
  print_out("{} row(s)\n", rows);
}

}  // namespace

void hbase_get(const HBaseCall& call) {
  QueryRequest request{.row_bounds = {{.key = call.text(1)}}, .shape = ResultShape::cells};
  for (const RubyValue& argument : call.arguments_from(2)) {
    if (argument.kind != RubyValue::Kind::hash)
      request.columns.append_range(call.texts(argument));
    else
      call.for_each_option(argument, [&](const std::string& name, const RubyValue& value) {
        return take_selecting_option(call, name, value, request);
      });
  }
  print_cells(call, request, false);
}

void hbase_scan(const HBaseCall& call) {
  QueryRequest request{.shape = ResultShape::cells};
  for (const RubyValue& argument : call.arguments_from(1)) {
    call.for_each_option(argument, [&](const std::string& name, const RubyValue& value) {
      if (name == "LIMIT") request.rows_max = call.number(value);
      return name == "LIMIT" || take_selecting_option(call, name, value, request) ||
             take_row_option(call, name, value, request);
    });
  }
  print_cells(call, request, true);
}

void hbase_count(const HBaseCall& call) {
  QueryRequest request{.shape = ResultShape::count};
  for (const RubyValue& argument : call.arguments_from(1)) {
    call.for_each_option(argument, [&](const std::string& name, const RubyValue& value) {
      return name == "FILTER" ? take_selecting_option(call, name, value, request)
                              : take_row_option(call, name, value, request);
    });
  }
  print_out("{} row(s)\n", PagedQuery(call.client(), call.text(0), request).count());
}

}  // namespace sidekey
