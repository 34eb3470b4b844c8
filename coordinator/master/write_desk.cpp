#include "coordinator/master/write_desk.h"

#include <algorithm>

#include "coordinator/master/write_parser.h"
#include "jobs/compact/policy.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

// Each write logs the whole open layer again, so this bounds what a single put costs.
constexpr size_t open_layer_bytes_max = 4 * kibibyte;
constexpr Millis write_patience{60'000};

}  // namespace

void WriteDesk::add(PeerId peer, uint64_t request, Write write, Millis now) {
  std::deque<Waiting>& queue = queues_[write.table];
  queue.push_back({.peer = peer, .request = request, .write = std::move(write), .since = now});
}

void WriteDesk::reply(const Waiting& waiting, const std::optional<Failure>& failure) {
  // A refusal rests on the state, which only a master that still leads can vouch for.
  outbox_.needs_lead = true;
  Reply reply{.id = waiting.request, .body = Written{.revision = state_.catalog.revision}};
  if (failure) reply.body = *failure;
  outbox_.messages.emplace_back(waiting.peer, std::move(reply));
}

void WriteDesk::commit(Millis now) {
  for (auto& [name, queue] : queues_) {
    try {
      if (!must_wait(name, queue, now)) commit_group(find_table(state_.catalog, name), queue);
    } catch (const std::exception&) {
      open_layers_.erase(name);
      const Failure failure = current_failure();
      for (const Waiting& waiting : std::exchange(queue, {})) reply(waiting, failure);
    }
  }
  std::erase_if(queues_, [](const auto& each) { return each.second.empty(); });
  std::erase_if(open_layers_,
                [&](const auto& each) { return each.second.next_job != state_.next_job; });
}

// Every read pays for every layer, so writers wait for compaction rather than pile them up.
bool WriteDesk::must_wait(const std::string& table, std::deque<Waiting>& queue, Millis now) {
  std::erase_if(queue, [&](const Waiting& waiting) {
    const bool landed = has_landed(waiting.write, {});
    if (landed) reply(waiting, std::nullopt);
    return landed;
  });
  if (queue.empty()) return true;
  if (surplus_layers(find_table(state_.catalog, table), jobs_.planning()) < surplus_layers_max)
    return false;
  if (now - queue.front().since < write_patience) return true;
  fail(ErrorKind::unavailable,
       "table {} takes no writes until its layers are compacted; see that a worker is connected, "
       "and look at `job list`",
       quote(table));
}

bool WriteDesk::has_landed(const Write& write, const CommitWrites& group) const {
  if (const auto here = group.sequences.find(write.writer);
      here != group.sequences.end() && here->second >= write.sequence)
    return true;
  const auto known = state_.writers.find(write.writer);
  return known != state_.writers.end() && known->second.sequence >= write.sequence;
}

WriteDesk::OpenLayer& WriteDesk::open_layer(const Table& table) {
  OpenLayer& open = open_layers_[table.name];
  if (open.version == 0 || open.version != table.version || open.next_job != state_.next_job)
    open = {.oldest_ms = journal_.time_ms(), .next_job = state_.next_job};
  return open;
}

void WriteDesk::commit_group(const Table& table, std::deque<Waiting>& queue) {
  OpenLayer& open = open_layer(table);
  CommitWrites group{.put = {.table = table.name, .last_row_number = table.last_row_number}};
  std::vector<std::optional<Failure>> failures;
  size_t bytes = 0;
  while (failures.size() < queue.size() && bytes < write_bytes_max) {
    const Write& write = queue[failures.size()].write;
    failures.emplace_back();
    bytes += write.values.size();
    if (has_landed(write, group)) continue;
    try {
      if (!state_.writers.contains(write.writer) && write.known_revision < state_.forgotten_write)
        refuse(
            "the write is too old to tell whether it has landed; read the row, and repeat it if "
            "need be");
      const ParsedWrite parsed(table, write, group.put.last_row_number);
      if (parsed.empty()) continue;
      std::vector<ColumnDef> unknown = unknown_columns(table.schema, parsed.columns());
      if (table.schema.columns.size() + group.put.new_columns.size() + unknown.size() > columns_max)
        refuse("a table takes at most {} columns", columns_max);
      parsed.add_to(open.buffer, journal_.time_ms());
      group.put.new_columns.append_range(unknown);
      group.put.last_row_number = parsed.last_row_number();
      group.sequences[write.writer] = write.sequence;
    } catch (const Error&) {
      failures.back() = current_failure();
    }
  }
  if (!group.sequences.empty()) log_layer(open, std::move(group));
  for (const std::optional<Failure>& failure : failures) {
    reply(queue.front(), failure);
    queue.pop_front();
  }
}

void WriteDesk::log_layer(OpenLayer& open, CommitWrites group) {
  Layer& layer = group.put.layer = open.buffer.encode(files_.new_file_name("sst"));
  layer.version = state_.catalog.revision + 1;
  layer.time_ms = journal_.time_ms();
  layer.oldest_ms = open.oldest_ms;
  group.put.replaces_from = open.version == 0 ? layer.version : open.version;
  open.version = layer.version;
  if (DataFile& file = layer.files[0]; file.bytes > open_layer_bytes_max) {
    files_.write_out(file);
    open = {};
  }
  journal_.propose(std::move(group));
}

}  // namespace sidekey
