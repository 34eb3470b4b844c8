#include <algorithm>

#include "client/advice/profile.h"
#include "client/advice/recommend.h"
#include "client/catalog_listing.h"
#include "client/refresh.h"
#include "server/http/api.h"
#include "shared/base/text.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

void get_tables(const ApiCall& call) {
  call.answer(json_array(list_tables(call.client().call<TableList>(GetTables()).tables)));
}

void get_table(const ApiCall& call) {
  const Table table = named_table(call);
  const TableInsight insight = named_insight(call);
  Listing schema{.columns = {text_column("name"), text_column("type"), text_column("skew")}};
  for (const ColumnDef& column : table.schema.columns)
    schema.add({text_cell(display_name(table.schema, column.name)),
                text_cell(type_name(column.type)),
                text_cell(shard_skew_warning(insight, column.name, /*shards=*/0).value_or(""))});
  const TableProfile profile = insight.profile.value_or(TableProfile());
  boost::json::object object = json_object(list_tables({&table, 1}));
  object["schema"] = json_array(schema);
  object["profiled"] = nullptr;
  if (insight.profile)
    object["profiled"] = format_cell(time_column({}).type, time_cell(profile.time_ms));
  object["profile"] = json_array(list_profile(table, profile));
  call.answer(object);
}

void start_profile(const ApiCall& call) {
  refresh_columns(call.client(), call.names.at(0));
  start_job(call, profile_submit(call.names.at(0)));
}

void advise(const AdviceWording& command, const ApiCall& call) {
  const Table table = named_table(call);
  call.answer(
      json_array(list_recommendations(table, recommend(table, named_insight(call)), command)));
}

void follow_advice(const ApiCall& call) {
  const auto advice = recommend(named_table(call), named_insight(call));
  const auto chosen = std::ranges::find(advice, call.names.at(1), &Recommendation::name);
  // Advice changes, and an acceptance must never turn into a drop.
  if (chosen == advice.end() || chosen->action != Recommendation::Action::build)
    throw HttpError(HttpStatus::not_found,
                    "no index " + quote(call.names.at(1)) + " is recommended now");
  start_job(call, chosen->submit);
}

}  // namespace

Table named_table(const ApiCall& call) {
  return or_not_found([&] { return call.client().table(call.names.at(0)); });
}

TableInsight named_insight(const ApiCall& call) {
  return or_not_found(
      [&] { return call.client().call<TableInsight>(GetInsight{.table = call.names.at(0)}); });
}

std::vector<Route> table_routes(const AdviceWording& command) {
  return {{"GET", "/api/tables", Right::read, get_tables},
          {"GET", "/api/tables/*", Right::read, get_table},
          {"POST", "/api/tables/*/profile", Right::write, start_profile},
          {"GET", "/api/tables/*/recommendations", Right::read, std::bind_front(advise, command)},
          {"POST", "/api/tables/*/recommendations/*", Right::write, follow_advice}};
}

}  // namespace sidekey
