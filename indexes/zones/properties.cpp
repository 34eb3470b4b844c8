#include "indexes/zones/properties.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "indexes/zones/zone_kind.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

const std::string level = "level";
const std::string autoload = "autoload";

std::string one_of(const std::string& name, const std::string& value, const char* first,
                   const char* second) {
  for (const char* choice : {first, second})
    if (equal_ignoring_case(value, choice)) return choice;
  refuse("{} must be {} or {}, not {}", name, first, second, quote(value));
}

std::string settle_level(const std::string& name, const std::string& value) {
  return one_of(name, value, "STRIPE", "PARTITION");
}

[[noreturn]] void refuse_property(std::string_view kind, const std::string& spelt) {
  std::vector<std::string> known{level, autoload};
  for (const std::string& other : zone_kind_names()) {
    for (const PropertyRule& rule : zone_kind(other).own_properties()) {
      if (equal_ignoring_case(rule.name, spelt))
        refuse("{} is for {} indexes, not for {} indexes", rule.name, other, kind);
      known.push_back(rule.name);
    }
  }
  refuse("there is no index property {}; there are {} and {}", quote(spelt),
         fmt::join(known.begin(), known.end() - 1, ", "), known.back());
}

}  // namespace

std::string settle_truth(const std::string& name, const std::string& value) {
  return one_of(name, value, "true", "false");
}

Properties settle_properties(std::string_view kind, const Properties& given) {
  std::vector<PropertyRule> rules{{.name = level, .fallback = "STRIPE", .settle = settle_level},
                                  {.name = autoload, .settle = settle_truth}};
  rules.append_range(zone_kind(kind).own_properties());
  Properties settled;
  for (const auto& [spelt, value] : given) {
    const auto rule = std::ranges::find_if(rules, std::bind_front(equal_ignoring_case, spelt),
                                           &PropertyRule::name);
    if (rule == rules.end()) refuse_property(kind, spelt);
    if (!settled.emplace(rule->name, rule->settle(rule->name, value)).second)
      refuse("{} is given twice", rule->name);
  }
  for (const PropertyRule& rule : rules)
    if (!rule.fallback.empty()) settled.try_emplace(rule.name, rule.fallback);
  return settled;
}

bool property_is(const IndexDef& index, const std::string& name, std::string_view value) {
  const auto found = index.properties.find(name);
  return found != index.properties.end() && found->second == value;
}

bool zones_are_partitions(const IndexDef& index) { return property_is(index, level, "PARTITION"); }

bool autoloads(const IndexDef& index, bool otherwise) {
  return otherwise ? !property_is(index, autoload, "false") : property_is(index, autoload, "true");
}

}  // namespace sidekey
