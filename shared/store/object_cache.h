#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

namespace sidekey {

// Keeps what was decoded from files that never change, and drops the least recently used past a
// budget. Thread-safe.
class ObjectCache {
 public:
  explicit ObjectCache(size_t bytes_max) : bytes_max_(bytes_max) {}

  // A key must always go with one type. Null if there is none.
  template <class T>
  std::shared_ptr<T> find(const std::string& key) {
    return std::static_pointer_cast<T>(find_any(key));
  }
  void keep(const std::string& key, std::shared_ptr<void> object, size_t bytes);
  // For the few objects that do change, such as what is known of a table's newest version.
  void replace(const std::string& key, std::shared_ptr<void> object, size_t bytes);

  // `make` gives the object and its size. Two threads may both make one.
  template <class T, class Make>
  std::shared_ptr<const T> get(const std::string& key, Make make) {
    if (auto found = find<T>(key)) return found;
    auto [made, bytes] = make();
    const auto object = std::make_shared<T>(std::move(made));
    keep(key, object, bytes);
    return object;
  }

  [[nodiscard]] size_t bytes() const { return bytes_; }
  [[nodiscard]] bool has_room(size_t bytes) const { return bytes_ + bytes <= bytes_max_; }

 private:
  struct Kept {
    std::string key;
    std::shared_ptr<void> object;
    size_t bytes;
  };

  std::shared_ptr<void> find_any(const std::string& key);

  size_t bytes_max_;
  std::atomic<size_t> bytes_ = 0;
  std::mutex mutex_;
  std::list<Kept> by_use_;  // The latest first.
  std::unordered_map<std::string_view, std::list<Kept>::iterator> by_key_;
};

}  // namespace sidekey
