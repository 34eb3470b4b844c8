#include "cli/arguments.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace sidekey {

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? options.at(name) : std::vector<std::string>();
}

std::string Arguments::text(const std::string& name, const std::string& otherwise) const {
  if (!has(name)) return otherwise;
  if (options.at(name).size() > 1) fail(ErrorKind::usage, "--{} is given more than once", name);
  return options.at(name).at(0);
}

std::vector<std::string> Arguments::list(const std::string& name) const {
  std::vector<std::string> items;
  for (const std::string& value : all(name)) {
    items.emplace_back();
    bool quoted = false;
    int depth = 0;
    for (size_t i = 0; i < value.size(); ++i) {
      const char c = value[i];
      if (c == '"' && (!quoted || value[i + 1] != '"')) {
        quoted = !quoted;
      } else if (!quoted && depth == 0 && c == ',') {
        items.emplace_back();
      } else if (quoted || c != ' ' || !items.back().empty()) {
        items.back() += c;
        if (c == '"') ++i;
        if (!quoted && c == '(') ++depth;
        if (!quoted && c == ')' && depth > 0) --depth;
      }
    }
  }
  if (std::ranges::contains(items, "")) fail(ErrorKind::usage, "--{} has an empty item", name);
  return items;
}

uint64_t Arguments::number(const std::string& name, uint64_t otherwise) const {
  return has(name) ? parse_count("--" + name, text(name)) : otherwise;
}

uint64_t Arguments::bytes(const std::string& name, uint64_t otherwise) const {
  if (!has(name)) return otherwise;
  const std::string value = text(name);
  const std::string_view whole = value;
  double amount = 0;
  const auto [end, error] =
      std::from_chars(whole.begin(), whole.end(), amount, std::chars_format::fixed);
  const std::string_view unit(end, whole.end());
  for (const std::string letter : {"K", "M", "G", "T"}) {
    amount *= 1024;
    const auto spelt = [&](const char* ending) {
      return equal_ignoring_case(unit, letter + ending);
    };
    if (error == std::errc() && amount > 0 && amount < 1e18 &&
        (spelt("") || spelt("B") || spelt("iB")))
      return static_cast<uint64_t>(amount);
  }
  fail(ErrorKind::usage, "--{} must be a size such as 512MiB or 2GiB, and {} is not", name,
       quote(value));
}

std::string Arguments::choice(const std::string& name,
                              const std::vector<std::string>& choices) const {
  std::string chosen = text(name, choices.at(0));
  if (!std::ranges::contains(choices, chosen))
    fail(ErrorKind::usage, "--{} must be one of {}, and {} is not", name, fmt::join(choices, ", "),
         quote(chosen));
  return chosen;
}

}  // namespace sidekey
