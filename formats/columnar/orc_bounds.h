// Which of an ORC file's statistics can be believed.
#pragma once

#include <orc/Reader.hh>

#include "formats/columnar/meaning.h"
#include "shared/expression/value_set.h"

namespace sidekey {

// Whether the file's writer is known to have made them rightly for this stripe.
bool has_believable_statistics(const orc::Reader& file, size_t stripe);

// Every cell that a column may have in a stripe of so many rows.
ValueSet orc_bounds(const orc::ColumnStatistics& statistics, uint64_t rows, const Meaning& meaning);

// Whether they show a time that TIMESTAMP(9) does not reach.
bool shows_far_times(const orc::ColumnStatistics& statistics);

}  // namespace sidekey
