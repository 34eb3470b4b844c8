#include "shared/store/block_cache.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <utility>

#include "shared/base/error.h"
#include "shared/store/nameless_file.h"

namespace sidekey {
namespace {

Descriptor open_memory_file() {
  // The toolchain's C library is older than memfd_create.
  constexpr int close_on_exec = 1;
  return Descriptor(static_cast<int>(::syscall(SYS_memfd_create, "sidekey-cache", close_on_exec)));
}

}  // namespace

BlockCache::BlockCache(uint64_t bytes_max, const std::filesystem::path& directory)
    : slots_max_(std::max<size_t>(bytes_max / block_bytes, 1)),
      on_disk_(!directory.empty()),
      fd_(on_disk_ ? open_nameless_file(directory) : open_memory_file()) {
  if (fd_.get() < 0)
    refuse("cannot make a cache in {}: {}", on_disk_ ? directory.string() : "memory",
           std::generic_category().message(errno));
}

size_t BlockCache::take_slot() {
  if (!free_slots_.empty()) {
    const size_t slot = free_slots_.back();
    free_slots_.pop_back();
    return slot;
  }
  if (slots_.size() < slots_max_) {
    slots_.emplace_back();
    return slots_.size() - 1;
  }
  // Evicting the oldest block is good enough, since FileCache keeps the pages that queries reuse.
  const size_t slot = std::exchange(oldest_slot_, (oldest_slot_ + 1) % slots_max_);
  places_.erase(slots_[slot]);
  return slot;
}

void BlockCache::add(const std::string& file, uint64_t offset, std::string_view bytes) {
  for (size_t done = 0; done < bytes.size(); done += block_bytes) {
    const std::string_view block = bytes.substr(done, block_bytes);
    std::pair key(file, (offset + done) / block_bytes);
    const std::scoped_lock lock(mutex_);
    if (places_.contains(key)) continue;
    const size_t slot = take_slot();
    // A full disk only makes the cache smaller.
    if (::pwrite(fd_.get(), block.data(), block.size(), static_cast<off_t>(slot * block_bytes)) ==
        std::ssize(block))
      slots_[slot] = places_.emplace(std::move(key), slot).first;
    else
      free_slots_.push_back(slot);
  }
}

size_t BlockCache::read(const std::string& file, uint64_t offset, size_t size, char* out) {
  const std::shared_lock lock(mutex_);
  std::pair key(file, offset / block_bytes);
  size_t done = 0;
  for (; done < size; ++key.second) {
    const auto place = places_.find(key);
    const size_t within = (offset + done) % block_bytes;
    const size_t piece = std::min(size - done, block_bytes - within);
    if (place == places_.end() ||
        std::cmp_not_equal(::pread(fd_.get(), out + done, piece,
                                   static_cast<off_t>((place->second * block_bytes) + within)),
                           piece))
      break;
    done += piece;
  }
  return done;
}

bool BlockCache::holds(const std::string& file, uint64_t offset) {
  const std::shared_lock lock(mutex_);
  return places_.contains({file, offset / block_bytes});
}

void BlockCache::forget(const std::string& file) {
  const std::scoped_lock lock(mutex_);
  for (auto place = places_.lower_bound({file, 0});
       place != places_.end() && place->first.first == file; place = places_.erase(place))
    free_slots_.push_back(place->second);
}

}  // namespace sidekey
