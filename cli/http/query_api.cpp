#include <algorithm>
#include <chrono>

#include "cli/http/api.h"
#include "cli/http/json_input.h"
#include "cli/query_output.h"
#include "cli/select.h"
#include "cli/table_names.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

constexpr std::string_view json_lines_type = "application/x-ndjson";
// An answer shorter than this is sent whole, and so an early error still gets its status.
constexpr size_t part_bytes = 64 * kibibyte;

Select read_select(const JsonInput& input) {
  std::vector<Literal> parameters;
  for (const auto& value : input.array("params")) {
    auto literal = as_literal(value);
    if (!literal) refuse("nothing compares with null; write IS NULL or IS NOT NULL");
    parameters.push_back(std::move(*literal));
  }
  if (input.has("sql") == input.has("table")) refuse(R"(give either "sql" or "table")");
  if (input.has("table"))
    return {.table = {.text = input.text("table"), .quoted = true},
            .request = {.where = input.text("where"),
                        .columns = input.texts("columns"),
                        .filter = input.text("filter"),
                        .shape = input.flag("count") ? ResultShape::count : ResultShape::rows,
                        .parameters = std::move(parameters)}};
  for (const char* name : {"where", "columns", "filter", "count"})
    if (input.has(name)) refuse(R"("{}" goes with "table", and not with "sql")", name);
  auto select = parse_select(input.text("sql"), std::move(parameters));
  if (!select) refuse("a query is a SELECT or an EXPLAIN");
  return std::move(*select);
}

Select read_query(const JsonInput& input) {
  Select select = read_select(input);
  QueryRequest& request = select.request;
  request.explain = request.explain || input.flag("explain");
  request.count_stripes = input.flag("stats");
  request.no_index = input.flag("no_index");
  request.use_index = input.text("use_index");
  if (request.no_index && !request.use_index.empty())
    refuse(R"(give either "no_index" or "use_index", not both)");
  if (input.has("limit"))
    select.limit = std::min(input.count("limit"), select.limit.value_or(input.count("limit")));
  return select;
}

class JsonLines final : public RowSink {
 public:
  // With `as_text`, a line of columns comes first, and a row is an array of texts.
  JsonLines(Exchange& exchange, bool as_text) : exchange_(exchange), as_text_(as_text) {}

  void start(const std::vector<ColumnDef>& columns) override {
    columns_ = columns;
    if (!as_text_) return;
    add_array([&](size_t i) {
      return fmt::format(R"({{"name":{},"type":"{}"}})", json_string(columns[i].name),
                         type_name(columns[i].type));
    });
  }

  void row(std::span<const Cell> cells) override {
    if (as_text_)
      add_array([&](size_t i) {
        return cells[i].present ? json_string(format_cell(columns_[i].type, cells[i])) : "null";
      });
    else
      unsent_ += '{' + json_members(columns_, cells) + "}\n";
    if (unsent_.size() >= part_bytes) exchange_.stream(json_lines_type, std::exchange(unsent_, {}));
  }

  void finish(const std::string& last) {
    exchange_.respond(HttpStatus::ok, json_lines_type, unsent_ + last);
  }

 private:
  void add_array(const std::function<std::string(size_t)>& element) {
    unsent_ += '[';
    for (size_t i = 0; i < columns_.size(); ++i) unsent_.append(i == 0 ? "" : ",") += element(i);
    unsent_ += "]\n";
  }

  Exchange& exchange_;
  bool as_text_;
  std::vector<ColumnDef> columns_;
  std::string unsent_;
};

void query(const ApiCall& call) {
  const JsonInput input(call.body(),
                        {"sql", "table", "where", "filter", "columns", "count", "params", "limit",
                         "explain", "no_index", "use_index", "stats", "as_text"});
  const Select select = read_query(input);
  JsonLines lines(call.exchange, input.flag("as_text"));
  const auto start = std::chrono::steady_clock::now();
  const QueryPage summary = on_table(call.client(), select.table, [&](const std::string& table) {
    return read_answer(call.client(), table, select.request, select.limit, lines);
  });
  lines.finish(input.flag("stats")
                   ? fmt::format("{{\"stats\":{}}}\n",
                                 stats_json(summary, std::chrono::steady_clock::now() - start))
                   : "");
}

}  // namespace

std::vector<Route> query_routes() { return {{"POST", "/api/query", Right::read, query}}; }

}  // namespace sidekey
