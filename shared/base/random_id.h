#pragma once

#include <fmt/format.h>

#include <random>
#include <string>

namespace sidekey {

// 64 random bits as hex: a name for a cluster, a worker process or a request.
inline std::string random_id() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}", device(), device());
}

}  // namespace sidekey
