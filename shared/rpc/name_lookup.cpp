#include "shared/rpc/name_lookup.h"

#include <netdb.h>

#include <array>
#include <thread>

namespace sidekey {
namespace {

std::vector<std::string> addresses_of(const std::string& host, int flags) {
  const addrinfo wanted{.ai_flags = flags, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), nullptr, &wanted, &found) != 0) return {};
  std::vector<std::string> addresses;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next)
    if (std::array<char, NI_MAXHOST> text{};
        ::getnameinfo(each->ai_addr, each->ai_addrlen, text.data(), text.size(), nullptr, 0,
                      NI_NUMERICHOST) == 0)
      addresses.emplace_back(text.data());
  ::freeaddrinfo(found);
  return addresses;
}

}  // namespace

std::future<std::vector<std::string>> look_up(const std::string& host) {
  std::promise<std::vector<std::string>> promise;
  auto answer = promise.get_future();
  if (auto numeric = addresses_of(host, AI_NUMERICHOST); !numeric.empty())
    promise.set_value(std::move(numeric));
  else
    std::thread([host, promise = std::move(promise)] mutable {
      promise.set_value(addresses_of(host, 0));
    }).detach();
  return answer;
}

}  // namespace sidekey
