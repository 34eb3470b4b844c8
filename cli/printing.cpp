#include "cli/printing.h"

#include <algorithm>

namespace sidekey {

void print_listing(const Listing& listing, OutputFormat format) {
  const Listing worded = listing.worded(as_flag);
  RowPrinter printer(format, worded.columns, Escapes::kept);
  for (size_t row = 0; row < worded.rows.size(); ++row) printer.print(worded.cells(row));
  printer.finish();
}

Option wide_option() {
  return {.name = "wide", .help = "Print every column of the table, as csv and jsonl do"};
}

void print_briefly(const Listing& listing, std::span<const std::string_view> usual,
                   const Arguments& arguments) {
  const OutputFormat format = output_format(arguments);
  if (format != OutputFormat::table || arguments.has("wide")) {
    print_listing(listing, format);
    return;
  }
  Listing brief;
  brief.rows.resize(listing.rows.size());
  for (const std::string_view name : usual) {
    const size_t column =
        std::ranges::find(listing.columns, name, &ColumnDef::name) - listing.columns.begin();
    const auto has_cell = [&](const auto& row) { return row.at(column).first.present; };
    if (!listing.rows.empty() && std::ranges::none_of(listing.rows, has_cell)) continue;
    brief.columns.push_back(listing.columns.at(column));
    for (size_t row = 0; row < listing.rows.size(); ++row)
      brief.rows[row].push_back(listing.rows[row][column]);
  }
  print_listing(brief, format);
}

}  // namespace sidekey
