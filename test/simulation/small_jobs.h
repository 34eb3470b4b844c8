#pragma once

#include "jobs/job_kind.h"

namespace sidekey::sim {

// The product's job kinds, led to cut a table of a few dozen rows into several tasks a phase,
// and to update its indexes unasked.
// With `as_if_large`, shuffles have merge phases, and a build's last plan is padded until it takes
// two slots of the log.
const JobKinds& small_job_kinds(bool as_if_large = false);

}  // namespace sidekey::sim
