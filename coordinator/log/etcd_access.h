#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sidekey {

// Compacting etcd's history drops that of every program that uses it.
enum class EtcdCompaction : uint8_t { if_alone, always, never };

// Where etcd is, and what it asks of a client. All but `urls` may be empty.
struct EtcdAccess {
  std::vector<std::string> urls;  // http://HOST:PORT or https://HOST:PORT.
  std::string authority_file;     // Trusted instead of the system's authorities.
  std::string certificate_file;
  std::string key_file;
  std::string user;
  std::string password;
  EtcdCompaction compaction = EtcdCompaction::if_alone;
};

}  // namespace sidekey
