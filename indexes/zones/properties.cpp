#include "indexes/zones/properties.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/number.h"

namespace sidekey {
namespace {

const std::string level = "level";
const std::string autoload = "autoload";
const std::string fpp = "bloom.fpp";
const std::string mapped = "bloom.mmapEnabled";

constexpr double fpp_min = 1e-9;

std::string one_of(const std::string& name, const std::string& value, const char* first,
                   const char* second) {
  for (const char* choice : {first, second})
    if (equal_ignoring_case(value, choice)) return choice;
  refuse("{} must be {} or {}, not {}", name, first, second, quote(value));
}

std::string settled_value(const std::string& name, const std::string& value) {
  if (name == level) return one_of(name, value, "STRIPE", "PARTITION");
  if (name != fpp) return one_of(name, value, "true", "false");
  const auto rate = parse_double(value);
  if (!rate || std::isnan(*rate) || *rate < fpp_min || *rate >= 1)
    refuse("{} must be a number from {} to below 1, not {}", fpp, fpp_min, quote(value));
  return fmt::to_string(*rate);
}

bool says(const IndexDef& index, const std::string& name, std::string_view value) {
  const auto found = index.properties.find(name);
  return found != index.properties.end() && found->second == value;
}

}  // namespace

Properties settle_properties(IndexKind kind, const Properties& given) {
  const std::array known{level, autoload, fpp, mapped};
  Properties settled;
  for (const auto& [spelt, value] : given) {
    const auto* name = std::ranges::find_if(known, std::bind_front(equal_ignoring_case, spelt));
    if (name == known.end())
      refuse("there is no index property {}; there are {}, {}, {} and {}", quote(spelt), level,
             autoload, fpp, mapped);
    if (name->starts_with("bloom.") && kind != IndexKind::bloom)
      refuse("{} is for a bloom index, not a {} index", *name, kind_name(kind));
    if (!settled.emplace(*name, settled_value(*name, value)).second)
      refuse("{} is given twice", *name);
  }
  settled.try_emplace(level, "STRIPE");
  if (kind == IndexKind::bloom) settled.try_emplace(fpp, "0.001");
  return settled;
}

bool zones_are_partitions(const IndexDef& index) { return says(index, level, "PARTITION"); }
double false_positive_rate(const IndexDef& index) {
  return parse_double(index.properties.at(fpp)).value_or(fpp_min);
}
bool is_mapped(const IndexDef& index) { return says(index, mapped, "true"); }
bool autoloads(const IndexDef& index, bool otherwise) {
  return !says(index, autoload, "false") && (otherwise || says(index, autoload, "true"));
}

}  // namespace sidekey
