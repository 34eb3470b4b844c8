#pragma once

#include "jobs/job_kind.h"

namespace sidekey::sim {

// The product's job kinds, led to cut a table of a few dozen rows into several tasks a phase,
// and to update its indexes unasked.
// With `large_plans`, a build's last plan is padded until it is too large for a slot of the log.
const JobKinds& small_job_kinds(bool large_plans = false);

}  // namespace sidekey::sim
