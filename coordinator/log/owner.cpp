#include "coordinator/log/owner.h"

#include "shared/base/error.h"
#include "shared/store/owner_mark.h"

namespace sidekey {

StoreOwner::StoreOwner(Log& log, const Identity& identity)
    : log_(&log),
      prefix_(fmt::format("incarnation {} log ", identity.incarnation)),
      home_(log.home()) {}

bool StoreOwner::is_rival(const std::string& mark) const {
  return mark.starts_with(prefix_) && mark != prefix_ + home_;
}

bool StoreOwner::has_rival(Store& store) const {
  return !home_.empty() && is_rival(read_owner_mark(store));
}

void StoreOwner::claim(Store& store) const {
  if (home_.empty()) return;
  const std::string mark = read_owner_mark(store);
  if (is_rival(mark) && !log_->encloses(store.uri()))
    refuse(
        "the store {} has another owner, and {} is only a copy of its log; use the original, or if "
        "that is gone for good, run `sidekey recover`",
        store.uri(), log_->description());
  if (mark != prefix_ + home_) store.put(owner_file, prefix_ + home_);
}

void StoreClaim::require_it_stands(Store& store) const {
  const auto in_store = read_identity(store);
  if (!in_store)
    fail(ErrorKind::unavailable, "the store {} has lost its identity; is it still mounted?",
         store.uri());
  if (*in_store != identity)
    refuse("the store {} has been recovered into another log, so this coordinator stops",
           store.uri());
  if (owner && owner->has_rival(store))
    refuse("a copy of {} has taken the store {}, so this coordinator stops", log_description,
           store.uri());
}

}  // namespace sidekey
