#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "shared/codec/key_value.h"

struct XXH3_state_s;

namespace sidekey {

uint64_t checksum(std::string_view bytes);

// An index's checksum is the wrapping sum of these, so it does not depend on order or on cuts.
uint64_t entry_checksum(std::string_view key, std::string_view value);

// The sum for all of them.
uint64_t checksum_of_entries(std::span<const KeyValue> entries);

// Gives checksum() of everything added.
class RunningChecksum {
 public:
  RunningChecksum();
  void add(std::string_view bytes);
  [[nodiscard]] uint64_t value() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

// Appends a checksum of `bytes` to them.
void seal(std::string& bytes);
// The bytes that were sealed. Throws, naming `file`, if they have changed.
std::string_view unseal(std::string_view sealed, const std::string& file);

}  // namespace sidekey
