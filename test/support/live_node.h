// The real coordinator and worker in this process, with a calendar that only the test moves and
// map tasks that it can hold.
#pragma once

#include <memory>

#include "client/client.h"

namespace sidekey::test {

class LiveNode {
 public:
  LiveNode();
  ~LiveNode();

  Client& client();
  // A path for a file of the test's own.
  [[nodiscard]] std::string path(const std::string& name) const;

  [[nodiscard]] int64_t time_ms() const;
  void pass_seconds(int64_t seconds);

  // The next job of `kind` stops with its first map task having read its rows, and its second, if
  // it has one, yet to read any.
  void hold_map_tasks(const std::string& kind);
  void wait_until_held();
  void release();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sidekey::test
