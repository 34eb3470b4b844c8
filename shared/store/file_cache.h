#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>

#include "shared/model/catalog.h"
#include "shared/store/key_filter.h"
#include "shared/store/object_cache.h"
#include "shared/store/sst_reader.h"

namespace sidekey {

class FileCache;
class Sources;

// One immutable SST file, with its open readers and the pages that have been read from it.
// Thread-safe.
class CachedFile {
 public:
  // The pages of one column, by stripe. A page stays put once it is set.
  class Pages {
   public:
    explicit Pages(size_t stripes) : slots_(stripes) {}
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;
    ~Pages();

    [[nodiscard]] const std::string* find(uint32_t stripe) const {
      return slots_[stripe].load(std::memory_order_acquire);
    }

   private:
    friend CachedFile;
    std::vector<std::atomic<const std::string*>> slots_;
  };

  CachedFile(FileCache& cache, DataFile file) : cache_(cache), file_(std::move(file)) {}
  CachedFile(const CachedFile&) = delete;
  CachedFile& operator=(const CachedFile&) = delete;
  ~CachedFile();

  // The reader comes back here when it is let go, so it must not outlive this file.
  std::shared_ptr<SstReader> borrow_reader();

  Pages& pages(const std::string& name, size_t stripes);
  // Does nothing when the cache is full.
  void keep(Pages& pages, uint32_t stripe, std::string_view page);

  // Whatever `make` gives at the first call, which must be of one type for a file.
  template <class Make>
  const auto& directory(Make make) {
    const std::scoped_lock lock(directory_mutex_);
    using Directory = decltype(make());
    if (!directory_) directory_ = std::make_shared<Directory>(make());
    return *static_cast<const Directory*>(directory_.get());
  }

  // Null until keys have been looked for in vain so often that reading them all pays.
  [[nodiscard]] const KeyFilter* key_filter() const {
    return key_filter_view_.load(std::memory_order_acquire);
  }
  // Returns true for the one miss after which the filter should be made.
  bool count_miss(size_t misses_worth_a_filter);
  void keep(std::unique_ptr<KeyFilter> filter);

 private:
  void charge(size_t bytes);

  FileCache& cache_;
  DataFile file_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<SstReader>> idle_readers_;
  std::map<std::string, Pages> pages_;
  std::mutex directory_mutex_;
  std::shared_ptr<const void> directory_;
  std::atomic<size_t> misses_ = 0;
  std::unique_ptr<KeyFilter> key_filter_;
  std::atomic<const KeyFilter*> key_filter_view_ = nullptr;
  std::atomic<size_t> bytes_ = 0;
};

// Keeps recently used files open, and their pages within a budget. A name is never reused, so
// nothing here goes stale. Thread-safe; it must outlive the files that it hands out.
class FileCache {
 public:
  // With no budget, a file is closed as soon as it is let go.
  explicit FileCache(Store& store, size_t bytes_max = 0, Sources* sources = nullptr,
                     std::filesystem::path scratch = {})
      : store_(store),
        bytes_max_(bytes_max),
        sources_(sources),
        scratch_(std::move(scratch)),
        objects_(bytes_max / 2),
        mapped_objects_(bytes_max * 16) {}

  [[nodiscard]] Store& store() const { return store_; }
  // REQUIRES: it was made with them.
  [[nodiscard]] Sources& sources() const;
  // Zone indexes, listings and footers, which may take half of the budget.
  ObjectCache& objects() { return objects_; }
  // Those that lie in the scratch directory, and so have a larger budget of their own.
  ObjectCache& mapped_objects() { return mapped_objects_; }
  [[nodiscard]] const std::filesystem::path& scratch() const { return scratch_; }

  std::shared_ptr<CachedFile> open(const DataFile& file);
  // Closes what has not been opened since the last call, so that removed files free their space.
  void close_unused();

 private:
  friend CachedFile;
  struct Entry {
    std::shared_ptr<CachedFile> file;
    uint64_t last_use = 0;
  };

  Store& store_;
  size_t bytes_max_;
  Sources* sources_;
  std::filesystem::path scratch_;
  ObjectCache objects_;
  ObjectCache mapped_objects_;
  std::atomic<size_t> bytes_ = 0;
  std::mutex mutex_;
  std::map<std::string, Entry> files_;
  uint64_t uses_ = 0;
  uint64_t uses_at_last_closing_ = 0;
};

}  // namespace sidekey
