#include "cli/query_output.h"

#include <fmt/ranges.h>

#include <array>

#include "cli/paged_query.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

class PrintingSink final : public RowSink {
 public:
  explicit PrintingSink(OutputFormat format) : format_(format) {}

  void start(const std::vector<ColumnDef>& columns) override {
    printer_ = std::make_unique<RowPrinter>(format_, columns);
  }
  void row(std::span<const Cell> cells) override { printer_->print(cells); }
  void finish() { printer_->finish(); }

 private:
  OutputFormat format_;
  std::unique_ptr<RowPrinter> printer_;
};

}  // namespace

QueryPage read_answer(Client& client, const std::string& table, QueryRequest request,
                      std::optional<uint64_t> limit, RowSink& sink) {
  const bool counts = request.shape == ResultShape::count;
  if (limit && !counts) request.rows_max = std::max<uint64_t>(*limit, 1);
  PagedQuery pages(client, table, request);
  if (request.explain) {
    sink.start({text_column("path"),
                {.name = "used", .type = {.kind = TypeKind::boolean}},
                text_column("reason")});
    for (const PlanNote& note : pages.summary().notes)
      sink.row(
          std::array{Cell::of(note.path), number_cell(note.used ? 1 : 0), Cell::of(note.reason)});
    return pages.summary();
  }

  sink.start(counts ? std::vector{number_column("count")} : pages.summary().result.columns);
  uint64_t rows_left = limit.value_or(std::numeric_limits<uint64_t>::max());
  if (rows_left > 0 && counts) {
    sink.row(std::array{number_cell(pages.count())});
  } else if (rows_left > 0) {
    pages.for_each([&](const ResultRow& row) {
      sink.row(row.cells);
      return --rows_left > 0;
    });
  }
  return pages.summary();
}

QueryPage print_query(Client& client, const std::string& table, QueryRequest request,
                      std::optional<uint64_t> limit, OutputFormat format) {
  PrintingSink sink(format);
  QueryPage summary = read_answer(client, table, std::move(request), limit, sink);
  sink.finish();
  return summary;
}

std::string stats_json(const QueryPage& summary,
                       std::chrono::duration<double, std::milli> elapsed) {
  std::vector<std::string> indexes;
  indexes.reserve(summary.indexes.size());
  for (const std::string& name : summary.indexes) indexes.push_back(json_string(name));
  return fmt::format(
      R"({{"indexes":[{}],"rows_read":{},"stripes_read":{},"stripes_total":{},"bytes_read":{},"ms":{:.1f}}})",
      fmt::join(indexes, ","), summary.rows_read, summary.stripes_read, summary.stripes_total,
      summary.bytes_read, elapsed.count());
}

}  // namespace sidekey
