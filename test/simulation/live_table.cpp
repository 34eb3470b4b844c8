#include "test/simulation/live_table.h"

#include <algorithm>
#include <span>

#include "jobs/build/build.h"
#include "jobs/compact/compact.h"
#include "jobs/update/update.h"
#include "shared/codec/wire.h"
#include "shared/model/cell_codec.h"
#include "test/simulation/requests.h"

namespace sidekey::sim {
namespace {

constexpr size_t bulky_bytes = 5000;
const std::vector<std::string> all_columns{"cf:a", "cf:b", "tmp:x"};

std::vector<std::string> columns_of(const LiveQuery& query) {
  return query.covered ? std::vector{query.column} : all_columns;
}

QueryRequest request_for(const LiveQuery& query) {
  QueryRequest request{.where = query.least.empty()
                                    ? fmt::format("{} IS NULL", query.column)
                                    : fmt::format("{} >= '{}'", query.column, query.least),
                       .columns = {"_row"},
                       .no_index = !query.indexed,
                       .rows_max = query.page_rows};
  request.columns.append_range(columns_of(query));
  if (query.indexed) request.use_index = fmt::format("by_{}", query.column.back());
  return request;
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
  BuildRequest request;
  request.specs.indexes = index == "by_a" ? "by_a=>cf:[a]" : "by_x=>tmp:[x]";
  return make_submit("build", encode(request), live_name);
}

Submit LiveTable::drop_request(const std::string& index) {
  return make_submit("drop", encode(IndexNames{.names = {index}}), live_name);
}

Submit LiveTable::update_request() {
  return make_submit("update", encode(UpdateRequest()), live_name);
}

Submit LiveTable::compact_request() {
  return make_submit("compact", encode(CompactRequest{.thorough = true}), live_name);
}

Submit LiveTable::verify_request() {
  return make_submit("verify", encode(IndexNames()), live_name);
}

Change LiveTable::random_put(const std::vector<std::string>& keys, bool bulky) {
  Change change{.columns = all_columns};
  for (const std::string& key : keys) {
    std::string noise(bulky ? bulky_bytes / keys.size() : 4, ' ');
    for (char& letter : noise) letter = static_cast<char>('a' + world_.below(26));
    change.rows[key] = {std::to_string(world_.below(8)), noise, std::to_string(world_.below(8))};
  }
  return change;
}

Write LiveTable::prepare(Client& client, const Change& change) {
  Write write = client.stamp(Write{.table = live_name,
                                   .columns = {"_row"},
                                   .deletes_rows = change.deletes_rows,
                                   .deleted_families = change.deleted_families});
  write.columns.append_range(change.columns);
  for (const auto& [key, texts] : change.rows) {
    append_cell(write.values, Form::bytes, Cell::of(key));
    for (const std::string& text : texts)
      append_cell(write.values, Form::bytes, text.empty() ? Cell() : Cell::of(text));
  }
  prepared_[{write.writer, write.sequence}] = change;
  return write;
}

void LiveTable::write(Client& client, const Change& change) {
  const Write write = prepare(client, change);
  for (bool acknowledged = false; !acknowledged;) {
    try {
      client.call<Written>(write);
      acknowledged = true;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::full)
        world_.sleep(Millis(500));
      else if (!std::string_view(error.what()).contains("injected error"))
        throw;
    }
  }
  world_.require(auditor_.has_landed(write), "write {} of {} is acknowledged, and is not logged",
                 write.sequence, write.writer);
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
    if (alive.empty()) continue;
    const std::string tested = alive[query.column];
    if (query.least.empty() ? !tested.empty() : tested < query.least) continue;
    TextRow& row = rows.emplace_back(TextRow{key});
    for (const std::string& column : columns_of(query)) row.push_back(alive[column]);
  }
  return rows;
}

Answer LiveTable::read(Client& client, const LiveQuery& query,
                       const std::function<void()>& after_each_page) {
  const size_t first_state = history_.size() - 1;
  const int64_t earliest_ms = std::max(latest_answer_ms_, auditor_.state().time_ms);
  const QueryRequest request = request_for(query);
  Answer answer = client.query(live_name, request, after_each_page);
  world_.require(answer.time_ms >= earliest_ms && answer.time_ms <= auditor_.state().time_ms,
                 "an answer's time is outside its query, so an expired cell could come back");
  latest_answer_ms_ = std::max(latest_answer_ms_, answer.time_ms);
  const auto gives_answer = [&](const Contents& contents) {
    return expected_rows(contents, query, answer.time_ms) == answer.rows;
  };
  world_.require(std::ranges::any_of(std::span(history_).subspan(first_state), gives_answer),
                 "stale or wrong answer to {}, {} an index", request.where,
                 query.indexed ? "through" : "without");
  world_.require(answer.indexes.empty() != query.indexed, "a query did not go the way it was told");
  return answer;
}

}  // namespace sidekey::sim
