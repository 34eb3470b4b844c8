#include "cli/query_output.h"

#include "cli/paged_query.h"

namespace sidekey {

QueryPage print_query(Client& client, const std::string& table, QueryRequest request,
                      std::optional<uint64_t> limit, OutputFormat format) {
  const bool counts = request.shape == ResultShape::count;
  if (limit && !counts) request.rows_max = std::max<uint64_t>(*limit, 1);
  PagedQuery pages(client, table, request);
  if (request.explain) {
    RowPrinter printer(format, {text_column("path"),
                                {.name = "used", .type = {.kind = TypeKind::boolean}},
                                text_column("reason")});
    for (const PlanNote& note : pages.summary().notes)
      printer.print({Cell::of(note.path), number_cell(note.used ? 1 : 0), Cell::of(note.reason)});
    printer.finish();
    return pages.summary();
  }

  RowPrinter printer(format,
                     counts ? std::vector{number_column("count")} : pages.summary().result.columns);
  uint64_t rows_left = limit.value_or(std::numeric_limits<uint64_t>::max());
  if (rows_left > 0 && counts) {
    printer.print({number_cell(pages.count())});
  } else if (rows_left > 0) {
    pages.for_each([&](const ResultRow& row) {
      printer.print(row.cells);
      return --rows_left > 0;
    });
  }
  printer.finish();
  return pages.summary();
}

}  // namespace sidekey
