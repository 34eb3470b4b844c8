// A load's phases depend on what it finds, so a phase's number does not tell its tasks what to do.
// Their params start with its name instead.
#pragma once

#include <algorithm>
#include <ranges>

#include "shared/model/job.h"

namespace sidekey {

inline Phase with_named_tasks(Phase phase) {
  for (Task& task : phase.tasks) task.params.insert(0, phase.name + '\n');
  return phase;
}

struct NamedParams {
  std::string_view phase;
  std::string_view params;
};

inline NamedParams split_params(std::string_view named) {
  const size_t end = named.find('\n');
  if (end == std::string_view::npos) return {};
  return {.phase = named.substr(0, end), .params = named.substr(end + 1)};
}

// The latest that has one of the names, or null.
inline const Phase* find_phase(const Job& job, std::initializer_list<std::string_view> names) {
  for (const Phase& phase : job.phases | std::views::reverse)
    if (std::ranges::contains(names, phase.name)) return &phase;
  return nullptr;
}

}  // namespace sidekey
