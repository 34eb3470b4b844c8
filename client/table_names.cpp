#include "client/table_names.h"

#include <algorithm>

#include "shared/base/text.h"

namespace sidekey {
namespace {

std::vector<std::string> table_names(Client& client) {
  std::vector<std::string> names;
  for (Table& table : client.call<TableList>(GetTables()).tables)
    names.push_back(std::move(table.name));
  return names;
}

}  // namespace

std::string hbase_table_name(Client& client, const std::string& typed) {
  if (!typed.starts_with(default_namespace) || std::ranges::contains(table_names(client), typed))
    return typed;
  return typed.substr(default_namespace.size());
}

std::string match_name(const SqlName& name, const std::vector<std::string>& known) {
  if (name.quoted || std::ranges::contains(known, name.text)) return name.text;
  const std::string* found = nullptr;
  for (const std::string& each : known) {
    if (!equal_ignoring_case(each, name.text)) continue;
    if (found != nullptr && *found != each)
      refuse("{} is ambiguous: write {} or {}", quote(name.text), quote(*found), quote(each));
    found = &each;
  }
  return found != nullptr ? *found : name.text;
}

std::string match_table(Client& client, const SqlName& name) {
  return name.quoted || name.text.empty() ? name.text : match_name(name, table_names(client));
}

}  // namespace sidekey
