#include "shared/store/object_cache.h"

namespace sidekey {

std::shared_ptr<void> ObjectCache::find_any(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return nullptr;
  by_use_.splice(by_use_.begin(), by_use_, found->second);
  return found->second->object;
}

void ObjectCache::replace(const std::string& key, std::shared_ptr<void> object, size_t bytes) {
  if (const std::scoped_lock lock(mutex_); by_key_.contains(key)) {
    const auto old = by_key_.extract(key).mapped();
    bytes_ -= old->bytes;
    by_use_.erase(old);
  }
  keep(key, std::move(object), bytes);
}

void ObjectCache::keep(const std::string& key, std::shared_ptr<void> object, size_t bytes) {
  bytes += sizeof(Kept) + key.size();
  const std::scoped_lock lock(mutex_);
  if (bytes > bytes_max_ || by_key_.contains(key)) return;
  for (; !has_room(bytes); by_use_.pop_back()) {
    bytes_ -= by_use_.back().bytes;
    by_key_.erase(by_use_.back().key);
  }
  by_use_.push_front({.key = key, .object = std::move(object), .bytes = bytes});
  by_key_[by_use_.front().key] = by_use_.begin();
  bytes_ += bytes;
}

}  // namespace sidekey
