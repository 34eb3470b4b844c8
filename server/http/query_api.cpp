#include <algorithm>
#include <boost/json/serialize.hpp>
#include <chrono>

#include "client/answers.h"
#include "client/json_row.h"
#include "client/table_names.h"
#include "query/sql/parser.h"
#include "server/http/api.h"
#include "server/http/json_input.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

constexpr std::string_view json_lines_type = "application/x-ndjson";
// An answer shorter than this is sent whole, and so an early error still gets its status.
constexpr size_t part_bytes = 64 * kibibyte;

struct ApiQuery {
  SqlName table;
  QueryRequest request;
  std::optional<uint64_t> limit;
};

ApiQuery read_select(const JsonInput& input) {
  std::vector<Literal> parameters;
  for (const auto& value : input.array("params")) {
    auto literal = as_literal(value);
    if (!literal) refuse("nothing compares with null; write IS NULL or IS NOT NULL");
    parameters.push_back(std::move(*literal));
  }
  if (input.has("sql") == input.has("table")) refuse(R"(give either "sql" or "table")");
  if (input.has("table"))
    return {.table = {.text = input.text("table"), .quoted = true},
            .request = {.where = SqlCondition(input.text("where"), parameters),
                        .columns = input.texts("columns"),
                        .filter = input.text("filter"),
                        .shape = input.flag("count") ? ResultShape::count : ResultShape::rows}};

  for (const char* name : {"where", "columns", "filter", "count"})
    if (input.has(name)) refuse(R"("{}" goes with "table", and not with "sql")", name);
  const std::string sql = input.text("sql");
  if (!starts_as_query(sql)) refuse("a query is a SELECT or an EXPLAIN");
  const auto select = std::get<Select>(parse_statement(sql, parameters));
  return {.table = select.table, .request = request_for(select), .limit = select.limit};
}

ApiQuery read_query(const JsonInput& input) {
  ApiQuery select = read_select(input);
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
    boost::json::array described;
    for (const auto& [name, type] : columns)
      described.push_back({{"name", json_text(name)}, {"type", type_name(type)}});
    unsent_ += boost::json::serialize(described) + '\n';
  }

  void row(std::span<const Cell> cells) override {
    unsent_ += as_text_ ? boost::json::serialize(texts_of(cells)) : json_row(columns_, cells);
    unsent_ += '\n';
    if (unsent_.size() >= part_bytes) exchange_.stream(json_lines_type, std::exchange(unsent_, {}));
  }

  void listing(const Listing& listing) override {
    const Listing worded = listing.worded(as_member_or_flag);
    start(worded.columns);
    for (size_t number = 0; number < worded.rows.size(); ++number) row(worded.cells(number));
  }

  void finish(const std::string& last) {
    exchange_.respond(HttpStatus::ok, json_lines_type, unsent_ + last);
  }

 private:
  [[nodiscard]] boost::json::array texts_of(std::span<const Cell> cells) const {
    boost::json::array texts(cells.size());
    for (size_t i = 0; i < cells.size(); ++i)
      if (cells[i].present) texts[i] = json_text(format_cell(columns_[i].type, cells[i]));
    return texts;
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
  const ApiQuery select = read_query(input);
  JsonLines lines(call.exchange, input.flag("as_text"));
  const auto start = std::chrono::steady_clock::now();
  const QueryPage summary = on_table(call.client(), select.table, [&](const std::string& table) {
    return read_answer(call.client(), table, select.request, select.limit, lines);
  });
  const auto elapsed = std::chrono::steady_clock::now() - start;
  lines.finish(input.flag("stats") ? R"({"stats":)" + stats_json(summary, elapsed) + "}\n" : "");
}

}  // namespace

std::vector<Route> query_routes() { return {{"POST", "/api/query", Right::read, query}}; }

}  // namespace sidekey
