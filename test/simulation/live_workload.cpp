#include "test/simulation/live_workload.h"

#include "jobs/verify/verify.h"
#include "shared/codec/wire.h"

namespace sidekey::sim {
namespace {

constexpr int writers = 2;
constexpr int writes_per_writer = 8;
constexpr int readers = 2;
constexpr int queries_per_live_reader = 4;
constexpr int chores = 2;
constexpr uint64_t key_count = 16;
// Compaction leaves this many small layers above the newest segment.
constexpr size_t top_layers_max = 3;

size_t segment_count(const Table& table) {
  size_t count = 0;
  for (const auto& [name, index] : table.indexes) count += index.data.segments.size();
  return count;
}

}  // namespace

LiveWorkload::LiveWorkload(Cluster& cluster, Users& users, LiveCounts& counts)
    : cluster_(cluster),
      world_(cluster.world),
      users_(users),
      counts_(counts),
      table_(cluster, /*ttl_seconds=*/world_.chance(0.5) ? 0 : 1 + world_.below(4)) {
  cluster.auditor.on_entry = [this](const LogEntry& entry) { note_entry(entry); };
}

// Nobody waits for the jobs that the master starts, so their ends are checked here.
void LiveWorkload::note_entry(const LogEntry& entry) {
  const std::map<JobId, Job>& jobs = cluster_.auditor.state().jobs;
  for (const Record& record : entry.records) {
    if (const auto* writes = std::get_if<CommitWrites>(&record)) {
      counts_.writes += writes->sequences.size();
      if (writes->put.layer.files.at(0).content.empty()) ++counts_.layer_files;
    }
    const auto* end = std::get_if<EndJob>(&record);
    if (end == nullptr) continue;
    users_.outcome({.id = end->job, .state = end->state, .message = end->message});
    const auto job = jobs.find(end->job);
    if (end->state != JobState::done || end->edits.empty() || job == jobs.end()) continue;
    if (job->second.kind == "compact") ++counts_.compactions;
    if (job->second.kind == "update") ++counts_.updates;
  }
}

void LiveWorkload::start() {
  const auto add_repeater = [this](int times, int64_t pause_ms_max, auto action) {
    users_.add([=, this](Client& client) {
      for (int i = 0; i < times; ++i) {
        world_.sleep(world_.chance(0.3) ? Millis(0) : world_.between(0, pause_ms_max));
        (this->*action)(client);
      }
    });
  };
  users_.add([=, this](Client& owner) {
    owner.run(table_.create_request());
    for (int i = 0; i < writers; ++i) add_repeater(writes_per_writer, 700, &LiveWorkload::write);
    for (int i = 0; i < readers; ++i)
      add_repeater(queries_per_live_reader, 1500, &LiveWorkload::read);
    ensure_built(owner, "by_a");
    ensure_built(owner, "by_x");
    add_repeater(chores, 1000, &LiveWorkload::manage);
  });
}

// The writers share all rows, so a write that landed again would undo another's.
void LiveWorkload::write(Client& client) {
  std::vector<std::string> keys;
  for (uint64_t tries = 1 + world_.below(8); tries > 0; --tries)
    if (std::string key = fmt::format("r{}", world_.below(key_count));
        keys_being_written_.insert(key).second)
      keys.push_back(std::move(key));
  if (keys.empty()) return;
  table_.write(client, random_change(keys));
  for (const std::string& key : keys) keys_being_written_.erase(key);
}

Change LiveWorkload::random_change(const std::vector<std::string>& keys) {
  Change change;
  switch (world_.below(10)) {
    case 0: change.deletes_rows = true; break;
    case 1: change.deleted_families = {world_.chance(0.5) ? "cf" : "tmp"}; break;
    case 2:
    case 3:
    case 4: change.columns = {world_.chance(0.5) ? "cf:a" : "tmp:x"}; break;
    default: return table_.random_put(keys, /*bulky=*/world_.chance(0.6));
  }
  for (const std::string& key : keys)
    change.rows[key] =
        TextRow(change.columns.size(), world_.chance(0.3) ? "" : std::to_string(world_.below(8)));
  return change;
}

void LiveWorkload::read(Client& client) {
  LiveQuery query{.column = world_.chance(0.5) ? "cf:a" : "tmp:x",
                  .least = world_.chance(0.25) ? "" : std::to_string(world_.below(6)),
                  .indexed = world_.chance(0.75),
                  .covered = world_.chance(0.4),
                  .page_rows = 3 + world_.below(12)};
  users_.try_query(client, [&] {
    try {
      table_.read(client, query);
    } catch (const Error& error) {
      const std::string_view why = error.what();
      if (!why.contains("has no index") && !why.contains("cannot be used")) throw;
      query.indexed = false;
      table_.read(client, query);
    }
    ++counts_.answers;
    if (query.indexed) ++counts_.indexed_answers;
  });
}

void LiveWorkload::manage(Client& client) {
  switch (world_.below(4)) {
    case 0: client.run(LiveTable::compact_request()); break;
    case 1: client.run(LiveTable::update_request()); break;
    case 2: verify(client); break;
    default:
      const std::string index = world_.chance(0.5) ? "by_a" : "by_x";
      client.run(LiveTable::drop_request(index));
      ensure_built(client, index);
  }
}

void LiveWorkload::ensure_built(Client& client, const std::string& index) {
  for (bool built = false; !built;)
    built = client.run(LiveTable::build_request(index)).state == JobState::done;
}

void LiveWorkload::verify(Client& client) {
  const JobStatus job = client.run(LiveTable::verify_request());
  if (job.state == JobState::failed) return;
  for (const IndexVerdict& verdict : decode<VerifyReport>(job.output).indexes)
    world_.require(verdict.missing + verdict.extra + verdict.wrong == 0,
                   "job {} found a live index to differ", job.id);
}

void LiveWorkload::check_final_state() {
  Client& client = cluster_.add_client();
  table_.read(client, {.least = ""});
  table_.read(client, {});
  table_.read(client, {.indexed = true});
  table_.read(client, {.column = "tmp:x", .indexed = true, .covered = true});
  world_.wait_until([&] {
    return table_.logged().layers.size() <= segment_count(table_.logged()) + top_layers_max;
  });
}

}  // namespace sidekey::sim
