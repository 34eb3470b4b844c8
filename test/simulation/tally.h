#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace sidekey::sim {

// Counts what really happened in the parts that only some seeds draw. A check that is never
// reached passes too, so a test holds these counts up.
class Tally {
 public:
  void count(const std::string& part, const std::string& what, uint64_t times = 1) {
    counts_[part][what] += times;
  }
  void add(const Tally& more);

  [[nodiscard]] uint64_t of(const std::string& part, const std::string& what) const;
  // A line for each part.
  [[nodiscard]] std::string summary() const;

 private:
  std::map<std::string, std::map<std::string, uint64_t>> counts_;
};

}  // namespace sidekey::sim
