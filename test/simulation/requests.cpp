#include "test/simulation/requests.h"

#include <algorithm>

#include "jobs/build/build.h"
#include "jobs/load/load.h"
#include "jobs/verify/verify.h"
#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"
#include "shared/model/cell_codec.h"
#include "test/simulation/cluster.h"

namespace sidekey::sim {
namespace {

const std::map<std::string, std::string> index_columns{
    {"by_a", "cf:[a]"}, {"by_b", "cf:[b]"}, {"by_ba", "cf:[b],[a]"}};

}  // namespace

Write write_request(const std::string& table, const Change& change) {
  Write write{.table = table,
              .columns = {"_row"},
              .deletes_rows = change.deletes_rows,
              .deleted_families = change.deleted_families};
  write.columns.append_range(change.columns);
  for (const auto& [key, texts] : change.rows) {
    append_cell(write.values, Form::bytes, Cell::of(key));
    for (const std::string& text : texts)
      append_cell(write.values, Form::bytes, text.empty() ? Cell() : Cell::of(text));
  }
  return write;
}

Answer query_through(Client& client, const std::string& table, const std::string& index,
                     QueryRequest request, const std::function<void()>& after_each_page) {
  if (index == any_index) return client.query(table, std::move(request), after_each_page);
  request.no_index = index.empty();
  request.use_index = index;
  Answer answer = client.query(table, std::move(request), after_each_page);
  client.world().require(
      index.empty() ? answer.indexes.empty() : answer.indexes == std::vector{index},
      "a query did not go the way it was told");
  return answer;
}

Submit make_submit(const std::string& kind, const std::string& request, const std::string& table) {
  return {.kind = kind,
          .table = table,
          .request = request,
          .fingerprint = checksum(kind + table + request)};
}

Submit load_request(Client& client, const Rows& rows) {
  LoadRequest request{.key = {"id"}, .family = "cf"};
  Submit submit = make_submit("load", encode(request));
  for (const std::string& text : csv_files(rows)) {
    const auto part = client.call<DataFile>(Upload{.bytes = text});
    request.files.push_back({.name = "rows.csv", .bytes = text.size(), .parts = {part}});
    submit.uploads.push_back(part.name);
  }
  submit.request = encode(request);
  return submit;
}

Submit build_request(const std::vector<std::string>& indexes) {
  BuildRequest request;
  std::string& specs = request.specs.indexes;
  for (const std::string& name : indexes)
    specs += fmt::format("{}{}=>{}", specs.empty() ? "" : "#", name, index_columns.at(name));
  return make_submit("build", encode(request));
}

Submit drop_request(const std::vector<std::string>& indexes) {
  return make_submit("drop", encode(IndexNames{.names = indexes}));
}

Submit verify_request(const std::vector<std::string>& indexes) {
  return make_submit("verify", encode(IndexNames{.names = indexes}));
}

QueryRequest query_request(const Condition& condition, uint64_t page_rows) {
  return {.where = condition.sql, .columns = {"id", "a", "b"}, .rows_max = page_rows};
}

bool found_no_difference(const JobStatus& verify) {
  const auto verdicts = decode<VerifyReport>(verify.output).indexes;
  return !verdicts.empty() && std::ranges::all_of(verdicts, [](const IndexVerdict& each) {
    return each.entries > 0 && each.missing + each.extra + each.wrong == 0;
  });
}

uint64_t undisturbed_checksum(uint64_t rows_variant, const std::string& index) {
  static std::map<uint64_t, Table> tables;
  if (!tables.contains(rows_variant)) {
    Cluster cluster({.coordinators = 1, .workers = 1, .kinds = &job_kinds()});
    Client& client = cluster.add_client();
    client.run(load_request(client, make_rows(rows_variant)));
    for (const auto& [name, columns] : index_columns) client.run(build_request({name}));
    tables[rows_variant] = client.table(table_name);
  }
  const Index& built = find_index(tables[rows_variant], index);
  invariant(built.state == IndexState::active, "an undisturbed build succeeds");
  return built.data.segments.at(0).checksum;
}

}  // namespace sidekey::sim
