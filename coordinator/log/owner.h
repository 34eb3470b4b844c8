// A copy of a log has its identity, and would sweep away whatever the original goes on to write. So
// a store also names the one log that may use it, for the length of an incarnation.
#pragma once

#include "coordinator/log/log.h"
#include "shared/store/identity.h"

namespace sidekey {

class StoreOwner {
 public:
  // Stands for `log`, whose identity is the store's.
  StoreOwner(Log& log, const Identity& identity);

  [[nodiscard]] bool has_rival(Store& store) const;
  // Refuses a store that has another owner, unless it was copied together with the log.
  void claim(Store& store) const;

 private:
  [[nodiscard]] bool is_rival(const std::string& mark) const;

  const Log* log_;
  std::string prefix_;  // Of the marks of this incarnation.
  std::string home_;
};

// What a coordinator found when it began to use the store.
struct StoreClaim {
  Identity identity;
  std::optional<StoreOwner> owner;
  std::string log_description;

  // Refuses once a recovery, or a copy of the log, has taken the store.
  void require_it_stands(Store& store) const;
};

}  // namespace sidekey
