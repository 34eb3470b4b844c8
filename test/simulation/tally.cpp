#include "test/simulation/tally.h"

#include <fmt/ranges.h>

#include <vector>

namespace sidekey::sim {

void Tally::add(const Tally& more) {
  for (const auto& [part, counts] : more.counts_)
    for (const auto& [what, count] : counts) counts_[part][what] += count;
}

uint64_t Tally::of(const std::string& part, const std::string& what) const {
  const auto counts = counts_.find(part);
  return counts != counts_.end() && counts->second.contains(what) ? counts->second.at(what) : 0;
}

std::string Tally::summary() const {
  std::string lines;
  for (const auto& [part, counts] : counts_) {
    std::vector<std::string> phrases;
    for (const auto& [what, count] : counts) phrases.push_back(fmt::format("{} {}", count, what));
    lines += fmt::format("{}: {}\n", part, fmt::join(phrases, ", "));
  }
  return lines;
}

}  // namespace sidekey::sim
