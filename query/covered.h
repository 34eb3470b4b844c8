// Answering from an index that holds all of a query's columns.
#pragma once

#include "query/query_call.h"

namespace sidekey {

// Takes out the rows whose entries no longer stand. It may change the batch's keys.
using KeepCurrent = std::function<void(Batch&, std::vector<uint32_t>& rows)>;

// Cursors' ranges that can be read side by side, and together are all of the segment.
std::vector<KeyRange> split_covered(const QueryCall& call, const Segment& segment);

// Adds the matches in one of those ranges to the page. Returns where to go on, if it stopped early.
std::optional<std::string> read_covered(QueryCall& call, const Segment& segment,
                                        const KeyRange& range, const KeepCurrent& keep);

}  // namespace sidekey
