#include "test/simulation/retype_workload.h"

#include "jobs/alter/alter.h"
#include "jobs/retype/retype.h"
#include "shared/codec/wire.h"
#include "test/simulation/requests.h"

namespace sidekey::sim {
namespace {

const std::string retyped_name = "retyped";
const std::string retyped_column = "cf:n";
constexpr uint64_t retyped_keys = 12;
constexpr uint64_t retyped_values = 20;

std::string with_leading_zeros(uint64_t value) { return fmt::format("{:03}", value); }

}  // namespace

RetypeWorkload::RetypeWorkload(Cluster& cluster, Users& users, Tally& tally)
    : cluster_(cluster),
      world_(cluster.world),
      users_(users),
      tally_(tally),
      index_(world_.chance(0.5) ? global_index_recipe(retyped_name, retyped_column)
                                : table_index_recipe(world_, retyped_name, {retyped_column}),
             tally) {}

void RetypeWorkload::start() {
  users_.add([this](Client& client) {
    const Alteration create = CreateTable{.families = {{.name = "cf"}}};
    client.run(make_submit("alter", encode(create), retyped_name));
    put_rows(client, retyped_keys);
    index_.build(client);
    put_rows(client, 3);
    while (!is_retyped_) {
      retype(client);
      users_.try_query(client, [&] {
        index_.ask([&](const std::string& name) { return read(client, name, false); });
      });
    }
  });
}

void RetypeWorkload::put_rows(Client& client, uint64_t count) {
  Change change{.columns = {retyped_column}};
  for (; count > 0; --count) {
    const std::string key = fmt::format("r{}", world_.below(retyped_keys));
    values_[key] = world_.below(retyped_values);
    change.rows[key] = {with_leading_zeros(values_[key])};
  }
  client.write(client.stamp(write_request(retyped_name, change)));
}

void RetypeWorkload::retype(Client& client) {
  const RetypeRequest request{.types = {{retyped_column, {.kind = TypeKind::int32}}}};
  const JobId job = client.submit(make_submit("retype", encode(request), retyped_name)).id;
  world_.sleep(world_.between(0, 100));
  // A write either cancels the job, or lands after it and is held as numbers.
  const bool writes = world_.chance(0.5);
  if (writes) put_rows(client, 2);
  users_.try_query(client, [&] { read(client, any_index, /*retype_runs=*/true); });
  const JobState end = client.wait_for(job).state;
  world_.require(end != JobState::cancelled || writes, "job {} cancelled itself", job);
  is_retyped_ = end == JobState::done;
  if (is_retyped_) tally_.count("retype", "jobs");
  if (end == JobState::cancelled) tally_.count("retype", "jobs cancelled by a write");
}

std::vector<TextRow> RetypeWorkload::expected_rows(uint64_t least, bool as_numbers) const {
  std::vector<TextRow> rows;
  for (const auto& [key, value] : values_)
    if (value >= least)
      rows.push_back({key, as_numbers ? std::to_string(value) : with_leading_zeros(value)});
  return rows;
}

Answer RetypeWorkload::read(Client& client, const std::string& index, bool retype_runs) {
  const uint64_t least = world_.below(retyped_values / 2);
  const QueryRequest request{.where = fmt::format("{} >= {}", retyped_column, least),
                             .columns = {"_row", retyped_column},
                             .rows_max = 2 + world_.below(8)};
  Answer answer = query_through(client, retyped_name, index, request);
  world_.require(answer.rows == expected_rows(least, is_retyped_) ||
                     (retype_runs && answer.rows == expected_rows(least, /*as_numbers=*/true)),
                 "wrong answer to {} {} a retype", request.where.text,
                 retype_runs ? "during" : "after");
  return answer;
}

void RetypeWorkload::check_final_state() {
  Client& client = cluster_.add_client();
  read(client, "", /*retype_runs=*/false);
  index_.ask([&](const std::string& name) { return read(client, name, false); });
}

}  // namespace sidekey::sim
