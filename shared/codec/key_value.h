#pragma once

#include <string_view>

namespace sidekey {

struct KeyValue {
  std::string_view key;
  std::string_view value;
};

}  // namespace sidekey
