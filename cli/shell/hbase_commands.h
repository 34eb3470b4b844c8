#pragma once

#include <string>
#include <string_view>

namespace sidekey {

class Client;

bool is_hbase_command(std::string_view word);
// Returns false for `exit`.
bool run_hbase_command(Client& client, std::string_view text);

}  // namespace sidekey
