#pragma once

#include "query/query_call.h"

namespace sidekey {

// Makes a page from a table that was loaded or written.
void answer_from_layers(QueryCall& call);

}  // namespace sidekey
