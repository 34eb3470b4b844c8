// Asks one question of a table by a scan and through each kind of index.
#pragma once

#include <optional>

#include "test/support/sandbox.h"

namespace sidekey::test {

// Builds an index of each kind on `column`, named after the column and the kind. The global and the
// table index also hold `others`. Returns their names.
Lines build_every_index(const Cli& cli, const std::string& table, const std::string& column,
                        const Words& others = {});

// Runs the query through the index, as JSON Lines. Nothing if that index cannot serve it.
std::optional<std::vector<boost::json::value>> rows_through(const Cli& cli, const Words& query,
                                                            const std::string& index);

// One column of each row, as JSON, in ascending order of that text.
Lines sorted_cells(const std::vector<boost::json::value>& rows, const std::string& column);

}  // namespace sidekey::test
