// What is kept of a job for people to look at. All of it is bounded, since it is in every snapshot.
#pragma once

#include "coordinator/core/state.h"

namespace sidekey {

constexpr size_t timeline_spans_max = 500;
constexpr size_t ended_phase_tasks_max = 250;

// The attempt's span in the job's timeline, with no end or outcome yet.
AttemptSpan span_of(const Job& job, AttemptId id, const Attempt& attempt);

void add_event(Job& job, JobEvent event);
void add_span(Job& job, AttemptSpan span);

// Lets go of what only a running job needs.
void keep_only_history(Job& job);
// Cuts the history of an ended job down further, once others have ended after it.
void abridge_history(Job& job);

}  // namespace sidekey
