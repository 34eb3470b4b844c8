// Keeps other sites' pages away from the API and the console.
//
// No token is ever in a cookie, so a foreign page has none to send. These checks are a second line.
#pragma once

#include <string>
#include <vector>

#include "server/http/exchange.h"

namespace sidekey {

// `urls` are those of all the cluster's consoles. Throws unless the request names a host that no
// stranger's DNS can rebind, and comes from no page or from one of those consoles, which it lets
// read the answer.
void guard_against_other_sites(Exchange& exchange, const std::vector<std::string>& urls);

// For the console's files: they run no script but their own, and call only the consoles.
void set_page_policy(Exchange& exchange, const std::vector<std::string>& urls);

}  // namespace sidekey
