#pragma once

#include <memory>
#include <string_view>

namespace sidekey {

// A bloom filter of row keys.
class KeyFilter {
 public:
  explicit KeyFilter(size_t keys);
  ~KeyFilter();

  void add(std::string_view key);
  [[nodiscard]] bool may_hold(std::string_view key) const;
  [[nodiscard]] size_t bytes() const;

 private:
  struct Bits;
  std::unique_ptr<Bits> bits_;
};

}  // namespace sidekey
