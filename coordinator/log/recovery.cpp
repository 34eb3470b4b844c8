#include "coordinator/log/recovery.h"

#include <ranges>

#include "coordinator/core/apply.h"
#include "coordinator/core/liveness.h"
#include "coordinator/log/journal.h"
#include "coordinator/log/snapshot.h"
#include "shared/base/text.h"
#include "shared/store/data_file.h"
#include "shared/store/file_name.h"
#include "shared/store/identity.h"

namespace sidekey {
namespace {

State read_newest(Store& store) {
  std::optional<State> newest = read_saved(store);
  if (!newest)
    refuse("the store {} has no snapshot, so no job ever finished in it; start with a new store",
           store.uri());
  return std::move(*newest);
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

std::vector<std::string> damage_in(Store& store, const State& state) {
  std::vector<std::string> problems;
  const auto check = [&](const DataFile& file, const std::string& table) {
    try {
      read_checked(*open_data_file(store, file), file, [](std::string_view /*bytes*/) {});
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::corrupt) throw;
      problems.push_back(fmt::format("table {}: {}", quote(table), error.what()));
    }
  };
  for (const Table& table : state.catalog.tables | std::views::values)
    for_each_file(table, [&](const DataFile& file) { check(file, table.name); });
  // A job makes a lost sorted run again, but would publish its other files without reading them.
  for (const auto& [id, job] : state.jobs)
    for (const Phase& phase : job.phases)
      for (const DataFile& file : output_files(phase))
        if (!file.name.ends_with(".run")) check(file, job.table);
  return problems;
}

}  // namespace

std::vector<std::string> find_damage(Store& store) {
  if (!read_identity(store)) refuse("{} is not a sidekey store", store.uri());
  while (true) {
    const Saved checked = find_saved(store);
    std::vector<std::string> problems = damage_in(store, read_newest(store));
    // An old master that still runs removes files, but only after it has saved a newer state.
    if (problems.empty() || find_saved(store) == checked) return problems;
  }
}

bool is_copy_of_owner(Store& store, Log& log) {
  const auto identity = read_identity(store);
  return identity && log.identity() == format_identity(*identity) &&
         StoreOwner(log, *identity).has_rival(store);
}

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
  // Read again, since an old master could write a newer snapshot until the identity changed.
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
  Journal(old_log, store, clock, identity->cluster).save_for_recovery();
}

}  // namespace sidekey
