#include "coordinator/log/recovery.h"

#include "coordinator/core/apply.h"
#include "coordinator/core/liveness.h"
#include "coordinator/log/journal.h"
#include "coordinator/log/snapshot.h"
#include "shared/store/file_name.h"
#include "shared/store/identity.h"

namespace sidekey {
namespace {

State read_newest(Store& store) {
  const auto newest = newest_snapshot(store);
  if (!newest)
    refuse("the store {} has no snapshot, so no job ever finished in it; start with a new store",
           store.uri());
  return read_snapshot(store, *newest);
}

size_t set_aside_unknown_files(Store& store, const State& state) {
  const std::set<std::string> known = referenced_files(state);
  size_t count = 0;
  for (const std::string& name : store.list(data_folder)) {
    if (known.contains(name) || !owner_of(name)) continue;
    store.move(name, set_aside_folder + name.substr(data_folder.size()));
    ++count;
  }
  return count;
}

}  // namespace

Recovery recover(Store& store, Log& log) {
  auto identity = read_identity(store);
  if (!identity) refuse("{} is not a sidekey store", store.uri());
  if (log.identity() || !log.read(0).empty())
    refuse("{} is not empty; recovery is for a log that was lost, and needs an empty one",
           log.description());
  // A store that cannot be recovered is left as it is.
  read_newest(store);

  ++identity->incarnation;
  write_identity(store, *identity);
  // Read again: until that mark, an old master could still move on to a newer snapshot.
  Recovery recovery{.state = read_newest(store)};
  State& state = recovery.state;
  state.epoch.incarnation = identity->incarnation;
  while (!state.attempts.empty())
    std::ignore = apply(
        state, EndAttempt{.attempt = state.attempts.begin()->first, .why = AttemptEnd::released},
        state.time_ms);
  recovery.files_set_aside = set_aside_unknown_files(store, state);
  write_snapshot(store, state, 0);

  const std::string text = format_identity(*identity);
  if (log.claim_identity(text) != text)
    refuse("{} was taken by another cluster during the recovery", log.description());
  return recovery;
}

void save_last_writes(Store& store, Log& old_log) {
  const auto identity = read_identity(store);
  if (!identity || old_log.identity() != format_identity(*identity)) return;
  const SystemClock clock;
  Journal journal(old_log, store, clock, identity->cluster);
  journal.catch_up();
  journal.checkpoint();
}

}  // namespace sidekey
