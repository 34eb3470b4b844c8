#include "test/simulation/live_table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "jobs/compact/compact.h"
#include "jobs/update/update.h"
#include "shared/codec/wire.h"
#include "test/simulation/index_recipes.h"

namespace sidekey::sim {
namespace {

constexpr size_t bulky_bytes = 5000;

std::vector<std::string> columns_of(const LiveQuery& query) {
  return query.covered ? std::vector{query.condition.column} : LiveTable::columns;
}

}  // namespace

LiveTable::LiveTable(Cluster& cluster, uint64_t ttl_seconds)
    : world_(cluster.world), auditor_(cluster.auditor), ttl_seconds_(ttl_seconds) {
  cluster.auditor.on_writes = [this](const CommitWrites& writes) { land(writes); };
}

Submit LiveTable::create_request() const {
  return alter_request(
      CreateTable{.families = {{.name = "cf"}, {.name = "tmp", .ttl_seconds = ttl_seconds_}}});
}

Submit LiveTable::alter_request(const Alteration& alteration) {
  return make_submit("alter", encode(alteration), live_name);
}

Submit LiveTable::build_request(const std::string& index) {
  return global_index_recipe(live_name, index == "by_a" ? "cf:a" : "tmp:x").build;
}

Submit LiveTable::drop_request(const std::string& index) {
  return make_submit("drop", encode(IndexNames{.names = {index}}), live_name);
}

Submit LiveTable::update_request(const std::vector<std::string>& indexes) {
  return make_submit("update", encode(UpdateRequest{.names = indexes}), live_name);
}

Submit LiveTable::compact_request() {
  return make_submit("compact", encode(CompactRequest{.thorough = true}), live_name);
}

QueryRequest LiveTable::query_request(const LiveQuery& query) {
  QueryRequest request{
      .where = query.condition.sql(), .columns = {"_row"}, .rows_max = query.page_rows};
  request.columns.append_range(columns_of(query));
  return request;
}

Change LiveTable::random_put(const std::vector<std::string>& keys, bool bulky) {
  Change change{.columns = columns};
  for (const std::string& key : keys) {
    const std::string noise = random_letters(world_, bulky ? bulky_bytes / keys.size() : 4);
    change.rows[key] = {std::to_string(world_.below(8)), noise, std::to_string(world_.below(8))};
  }
  return change;
}

std::string LiveTable::sample(const std::string& column) const {
  const Contents& contents = history_.back();
  if (contents.empty()) return "";
  const Cells& cells =
      std::next(contents.begin(), static_cast<ptrdiff_t>(world_.below(contents.size())))->second;
  return cells.contains(column) ? cells.at(column).text : "";
}

Write LiveTable::prepare(Client& client, const Change& change) {
  Write write = client.stamp(write_request(live_name, change));
  prepared_[{write.writer, write.sequence}] = change;
  return write;
}

void LiveTable::write(Client& client, const Change& change) {
  client.write(prepare(client, change));
}

void LiveTable::land(const CommitWrites& writes) {
  if (writes.put.table != live_name) return;
  Contents contents = history_.back();
  for (const auto& [writer, sequence] : writes.sequences) {
    const Change& change = prepared_.at({writer, sequence});
    for (const auto& [key, texts] : change.rows) {
      Cells& cells = contents[key];
      if (change.deletes_rows) cells.clear();
      for (const std::string& family : change.deleted_families)
        std::erase_if(cells, [&](const auto& cell) { return cell.first.starts_with(family); });
      for (size_t i = 0; i < texts.size(); ++i)
        cells[change.columns[i]] = {.text = texts[i], .time_ms = writes.put.layer.time_ms};
    }
  }
  history_.push_back(std::move(contents));
}

std::vector<TextRow> LiveTable::expected_rows(const Contents& contents, const LiveQuery& query,
                                              int64_t time_ms) const {
  const auto ttl_ms = static_cast<int64_t>(ttl_seconds_) * 1000;
  std::vector<TextRow> rows;
  for (const auto& [key, cells] : contents) {
    std::map<std::string, std::string> alive;
    for (const auto& [column, cell] : cells) {
      const bool expired =
          ttl_ms > 0 && column.starts_with("tmp") && cell.time_ms + ttl_ms <= time_ms;
      if (!expired && !cell.text.empty()) alive[column] = cell.text;
    }
    if (alive.empty() || !query.condition.accepts(alive[query.condition.column])) continue;
    TextRow& row = rows.emplace_back(TextRow{key});
    for (const std::string& column : columns_of(query)) row.push_back(alive[column]);
  }
  return rows;
}

bool LiveTable::gave(const LiveQuery& query, const Answer& answer, size_t first_state,
                     size_t last_state) const {
  return std::ranges::any_of(std::span(history_).first(last_state + 1).subspan(first_state),
                             [&](const Contents& contents) {
                               return expected_rows(contents, query, answer.time_ms) == answer.rows;
                             });
}

Answer LiveTable::read(Client& client, const LiveQuery& query,
                       const std::function<void()>& after_each_page) {
  const size_t first_state = latest_state();
  const int64_t earliest_ms = std::max(latest_answer_ms_, auditor_.state().time_ms);
  const QueryRequest request = query_request(query);
  Answer answer = query_through(client, live_name, query.index, request, after_each_page);
  world_.require(answer.time_ms >= earliest_ms && answer.time_ms <= auditor_.state().time_ms,
                 "an answer's time is outside its query, so an expired cell could come back");
  latest_answer_ms_ = std::max(latest_answer_ms_, answer.time_ms);
  world_.require(gave(query, answer, first_state, latest_state()),
                 "stale or wrong answer to {:.40}, through [{}]", request.where.text,
                 fmt::join(answer.indexes, ", "));
  return answer;
}

}  // namespace sidekey::sim
