#pragma once

#include "cli/drill/drill.h"

namespace sidekey {

struct Scenario {
  std::string name;
  Millis scan_time;
  Drill::Script script;
};

// One for each fault, then `random`, whose faults and their moments follow from `seed`.
std::vector<Scenario> drill_scenarios(uint64_t seed);

}  // namespace sidekey
