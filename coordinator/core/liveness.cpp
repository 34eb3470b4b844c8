#include "coordinator/core/liveness.h"

#include "shared/store/file_name.h"

namespace sidekey {
namespace {

bool has_ended(const State& state, FileOwner owner) {
  if (owner.incarnation != state.epoch.incarnation)
    return owner.incarnation < state.epoch.incarnation;
  if (owner.kind == FileOwner::Kind::master) return owner.number <= state.epoch.term;
  return owner.number < state.next_attempt && !state.attempts.contains(owner.number);
}

}  // namespace

std::set<std::string> referenced_files(const State& state) {
  std::set<std::string> names;
  for (const auto& [name, table] : state.catalog.tables) names.insert_range(file_names(table));
  for (const auto& [id, job] : state.jobs) {
    if (job.state != JobState::running) continue;
    names.insert_range(job.inputs);
    for (const Phase& phase : job.phases)
      for (const DataFile& file : output_files(phase)) names.insert(file.name);
  }
  return names;
}

std::vector<std::string> dead_files(const State& state, const std::vector<std::string>& names,
                                    const std::set<std::string>& held) {
  const std::set<std::string> referenced = referenced_files(state);
  std::vector<std::string> dead;
  for (const std::string& name : names) {
    const auto owner = owner_of(name);
    if (owner && has_ended(state, *owner) && !referenced.contains(name) && !held.contains(name))
      dead.push_back(name);
  }
  return dead;
}

}  // namespace sidekey
