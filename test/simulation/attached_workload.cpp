#include "test/simulation/attached_workload.h"

#include "test/simulation/requests.h"

namespace sidekey::sim {
namespace {

constexpr int chores_per_attached_index = 2;
constexpr int queries_per_attached_reader = 4;
// A job and a query take about this long when no fault holds them up.
constexpr Millis usual_job_time{150};
constexpr Millis usual_query_time{40};

}  // namespace

AttachedWorkload::AttachedWorkload(Cluster& cluster, Users& users, Tally& tally)
    : cluster_(cluster), world_(cluster.world), users_(users), table_(cluster, tally) {
  // Two zone indexes let the planner combine what they nominate.
  const bool has_zones_on_both = world_.chance(0.4);
  indexes_.emplace_back(zone_index_recipe(world_, attached_name, "cf:b"), tally);
  if (has_zones_on_both)
    indexes_.emplace_back(zone_index_recipe(world_, attached_name, "cf:a"), tally);
  indexes_.emplace_back(world_.chance(0.5)
                            ? global_index_recipe(attached_name, "cf:a")
                            : table_index_recipe(world_, attached_name, AttachedTable::columns),
                        tally);
}

void AttachedWorkload::start() {
  users_.add([this](Client& reader) {
    reader.run_until_done(AttachedTable::attach_request());
    for (IndexOwner& index : indexes_)
      users_.add([this, &index](Client& owner) { tend(owner, index); });
    for (int i = 0; i < queries_per_attached_reader; ++i) {
      world_.sleep(world_.between(0, 800));
      change_a_file_within(usual_query_time);
      users_.try_query(reader, [&] {
        const AttachedQuery query = random_query(world_.chance(0.5) ? "cf:a" : "cf:b");
        table_.read(reader, query, world_.chance(0.25) ? "" : any_index);
      });
    }
  });
}

// Changes at times of their own would seldom fall inside a job or a query, so each starts one.
void AttachedWorkload::change_a_file_within(Millis delay_max) {
  world_.after(world_.between(0, delay_max.count()), [this] { table_.change_a_file(); });
}

void AttachedWorkload::tend(Client& client, IndexOwner& index) {
  change_a_file_within(usual_job_time);
  index.build(client);
  for (int i = 0; i < chores_per_attached_index; ++i) {
    if (world_.chance(0.5)) change_a_file_within(usual_query_time);
    users_.try_query(client, [&] { read(client, index); });
    change_a_file_within(usual_job_time);
    index.do_random_chore(client);
  }
}

AttachedQuery AttachedWorkload::random_query(const std::string& column) {
  const auto condition_on = [&](const std::string& tested) {
    return random_text_condition(world_, tested, table_.sample(tested));
  };
  AttachedQuery query{.conditions = {condition_on(column)},
                      .any_suffices = world_.chance(0.5),
                      .covered = world_.chance(0.4),
                      .page_rows = 1 + world_.below(4)};
  const std::vector<std::string>& columns = AttachedTable::columns;
  if (world_.chance(0.4))
    query.conditions.push_back(condition_on(columns[world_.below(columns.size())]));
  return query;
}

void AttachedWorkload::read(Client& client, IndexOwner& index) {
  const AttachedQuery query = random_query(index.column());
  index.ask([&](const std::string& name) { return table_.read(client, query, name); });
}

void AttachedWorkload::check_final_state() {
  Client& client = cluster_.add_client();
  for (IndexOwner& index : indexes_) read(client, index);
}

}  // namespace sidekey::sim
