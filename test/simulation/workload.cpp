#include "test/simulation/workload.h"

#include "test/simulation/requests.h"

namespace sidekey::sim {
namespace {

constexpr int changes_per_owner = 3;
constexpr int queries_per_reader = 4;
const std::vector<std::vector<std::string>> indexes_by_owner{{"by_a"}, {"by_b", "by_ba"}};

}  // namespace

Workload::Workload(Cluster& cluster, Users& users, uint64_t rows_variant)
    : cluster_(cluster), world_(cluster.world), users_(users), rows_(make_rows(rows_variant)) {
  for (const Names& indexes : indexes_by_owner)
    for (const std::string& name : indexes)
      checksums_[name] = undisturbed_checksum(rows_variant, name);
}

void Workload::start() {
  users_.add([this](Client& loader) {
    load(loader);
    for (const Names& indexes : indexes_by_owner)
      users_.add([this, &indexes](Client& owner) { manage_indexes(owner, indexes); });
    users_.add([this](Client& reader) {
      for (int i = 0; i < queries_per_reader; ++i) {
        world_.sleep(world_.between(0, 600));
        read(reader);
      }
    });
  });
}

void Workload::load(Client& client) {
  for (bool retried = false;; retried = true) {
    try {
      if (users_.outcome(client.run(load_request(client, rows_))) == JobState::done) return;
    } catch (const Error& error) {
      // A late copy of the request that was refused can still have been accepted.
      if (retried && std::string_view(error.what()).contains("already exists")) return;
      if (error.kind() != ErrorKind::unavailable && error.kind() != ErrorKind::full) throw;
      if (error.kind() == ErrorKind::full) world_.sleep(Millis(500));
    }
  }
}

void Workload::manage_indexes(Client& client, const Names& indexes) {
  std::optional<IndexState> state;
  for (int i = 0; i < changes_per_owner; ++i) {
    if (state != IndexState::active) {
      state = build(client, indexes);
    } else if (world_.chance(0.3)) {
      verify(client, indexes);
    } else {
      drop(client, indexes);
      state.reset();
    }
    expect_state(client, indexes, state);
  }
}

// At times a cancel or a drop races the build. Returns the state that the indexes must end in.
std::optional<IndexState> Workload::build(Client& client, const Names& indexes) {
  Submit submit = build_request(indexes);
  if (world_.chance(0.2)) submit.rows_per_second_max = 50;
  const JobId job = client.submit(submit).id;
  users_.meddle(client, job);
  const bool cancels = world_.chance(0.15);
  const bool drops = world_.chance(0.15);
  if (cancels || drops) world_.sleep(world_.between(0, 400));
  if (cancels) client.call<JobStatus>(CancelJob{.job = job});
  if (drops) drop(client, indexes);
  const JobState end = users_.outcome(client.wait_for(job));
  world_.require(end != JobState::cancelled || cancels || drops, "job {} cancelled itself", job);
  if (drops) return std::nullopt;
  return end == JobState::done ? IndexState::active : IndexState::inactive;
}

void Workload::verify(Client& client, const Names& indexes) {
  const JobStatus job = client.run(verify_request(indexes));
  if (users_.outcome(job) != JobState::failed)
    world_.require(found_no_difference(job), "job {} found an index to differ", job.id);
}

void Workload::drop(Client& client, const Names& indexes) {
  const JobStatus job = client.run(drop_request(indexes));
  world_.require(job.state == JobState::done, "job {} did not drop: {}", job.id, job.message);
}

void Workload::expect_state(Client& client, const Names& indexes, std::optional<IndexState> state) {
  const Table table = client.table(table_name);
  for (const std::string& name : indexes) {
    const auto index = table.indexes.find(name);
    const auto found =
        index == table.indexes.end() ? std::nullopt : std::optional(index->second.state);
    world_.require(found == state, "index {} is {}, and should be {}", name,
                   found ? state_name(*found) : "gone", state ? state_name(*state) : "gone");
    if (found == IndexState::active)
      world_.require(index->second.data.segments.at(0).checksum == checksums_.at(name),
                     "index {} lacks the checksum of an undisturbed build", name);
  }
}

void Workload::read(Client& client) {
  const Condition condition = random_condition(world_);
  users_.try_query(client, [&] {
    const Answer answer = client.query(table_name, query_request(condition, 4 + world_.below(20)));
    world_.require(answer.rows == expected_rows(rows_, condition), "wrong answer to {}",
                   condition.sql);
  });
}

void Workload::check_final_state() {
  Client& client = cluster_.add_client();
  const Table table = client.table(table_name);
  const Names& indexes = indexes_by_owner[0];
  const auto index = table.indexes.find(indexes[0]);
  if (index == table.indexes.end() || index->second.state != IndexState::active)
    client.run(build_request(indexes));
  expect_state(client, indexes, IndexState::active);

  const Condition condition{.sql = "a >= 2", .matches = [](const Row& row) { return row.a >= 2; }};
  QueryRequest indexed = query_request(condition, 0);
  QueryRequest scan = indexed;
  indexed.use_index = indexes[0];
  scan.no_index = true;
  for (const QueryRequest& request : {indexed, scan})
    world_.require(client.query(table_name, request).rows == expected_rows(rows_, condition),
                   "wrong final answer {} an index", request.no_index ? "without" : "through");
}

}  // namespace sidekey::sim
