// A load's phases up to its publication:
//
//   [list] survey [inspect [inspect]] [probe [copy]] [sort write] [rejects]
#pragma once

#include "jobs/load/load_plan.h"

namespace sidekey {

// Whether its rows go on top of those that the table has.
bool adds_to_table(const LoadSpec& spec);

// Nothing once the table's files are written, by the latest `copy` or `write`.
std::optional<Phase> next_load_phase(const Job& job, const Planning& planning);
Brief brief_load_task(const Job& job, const Phase& phase, const Task& task);
TaskResult run_load_task(const Assignment& assignment, TaskContext& context);

}  // namespace sidekey
