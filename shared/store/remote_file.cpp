#include "shared/store/remote_file.h"

#include <algorithm>
#include <cstring>
#include <future>
#include <mutex>
#include <optional>

namespace sidekey {
namespace {

constexpr uint64_t block_bytes = BlockCache::block_bytes;
constexpr uint64_t first_window = 256 * kibibyte;
constexpr uint64_t window_max = 4 * mebibyte;
// Every format here has its directory at the end, and reads that backwards.
constexpr uint64_t tail_bytes = 128 * kibibyte;

uint64_t round_down(uint64_t offset) { return offset - (offset % block_bytes); }
uint64_t round_up(uint64_t offset) { return round_down(offset + block_bytes - 1); }

struct Span {
  uint64_t start = 0;
  uint64_t end = 0;

  [[nodiscard]] bool holds(uint64_t offset) const { return start <= offset && offset < end; }
};

class RemoteFile final : public ReadableFile {
 public:
  RemoteFile(std::string key, uint64_t size, Fetch fetch, std::shared_ptr<BlockCache> cache)
      : key_(std::move(key)), size_(size), fetch_(std::move(fetch)), cache_(std::move(cache)) {}
  RemoteFile(const RemoteFile&) = delete;
  RemoteFile& operator=(const RemoteFile&) = delete;

  ~RemoteFile() override {
    if (ahead_done_.valid()) ahead_done_.wait();
    if (announced_) --cache_->streams;
    // The error may be that these bytes are damaged, so the next try must fetch its own.
    if (cache_ && std::uncaught_exceptions() > 0) cache_->forget(key_);
  }

  [[nodiscard]] uint64_t size() const override { return size_; }

  void will_read(uint64_t offset, uint64_t size) const override {
    if (!cache_) return;
    const std::scoped_lock lock(mutex_);
    if (!announced_) ++cache_->streams;
    announced_ = {.start = offset, .end = offset + size};
  }

  void read(uint64_t offset, size_t size, char* out) const override {
    if (size == 0) return;
    if (!cache_ || offset > size_ || size > size_ - offset) return fetch_(offset, size, out);
    size_t done = cache_->read(key_, offset, size, out);
    if (done < size && await_ahead(offset + done))
      done += cache_->read(key_, offset + done, size - done, out + done);
    if (done < size) {
      const Span span = plan_fetch({.start = offset + done, .end = offset + size});
      const auto bytes = load(span);
      std::memcpy(out + done, bytes.get() + (offset + done - span.start), size - done);
    }
    read_ahead(offset + size - 1);
  }

 private:
  [[nodiscard]] std::unique_ptr<char[]> load(Span span) const {  // NOLINT(*-avoid-c-arrays)
    const size_t size = span.end - span.start;
    auto bytes = std::make_unique_for_overwrite<char[]>(size);  // NOLINT(*-avoid-c-arrays)
    fetch_(span.start, size, bytes.get());
    cache_->add(key_, span.start, {bytes.get(), size});
    return bytes;
  }

  // The end of the announced range, if that holds `offset`.
  [[nodiscard]] std::optional<uint64_t> announced_end(uint64_t offset) const {
    if (!announced_ || !announced_->holds(offset)) return std::nullopt;
    return announced_->end;
  }

  // What is fetched must still be in the cache when its turn comes.
  [[nodiscard]] uint64_t largest_window() const {
    constexpr uint64_t unannounced_streams = 4;
    return std::clamp(round_down(cache_->bytes_max() / 4 / (cache_->streams + unannounced_streams)),
                      block_bytes, window_max);
  }

  // From `start` to at least `needed_end`, and on through the window as far as is of use.
  [[nodiscard]] Span widen(uint64_t start, uint64_t needed_end) const {
    const uint64_t last_needed = std::max(needed_end, start + 1) - 1;
    const uint64_t limit = announced_end(last_needed).value_or(size_);
    uint64_t end = round_up(needed_end);
    while (end < std::min(limit, start + window_) && !cache_->holds(key_, end)) end += block_bytes;
    return {.start = start, .end = std::min(end, size_)};
  }

  Span plan_fetch(Span needed) const {
    const std::scoped_lock lock(mutex_);
    const bool announced = announced_end(needed.start).has_value();
    // A scan of some columns skips forward over the others.
    const bool follows_last_fetch =
        Span{.start = last_.end, .end = last_.end + window_}.holds(needed.start);
    streaming_ = announced || follows_last_fetch;
    if (announced)
      window_ = largest_window();
    else
      window_ = std::min(largest_window(), follows_last_fetch ? 4 * window_ : first_window);
    // A read in the file's tail fetches all of the tail, and a small file is fetched whole.
    uint64_t start = round_down(needed.start);
    const uint64_t tail = size_ <= first_window ? 0 : round_down(size_ - tail_bytes);
    while (start > tail && !cache_->holds(key_, start - 1)) start -= block_bytes;
    return last_ = widen(start, needed.end);
  }

  // Starts on the next window once the reader has entered the last.
  void read_ahead(uint64_t position) const {
    const std::scoped_lock lock(mutex_);
    if (!streaming_ || !last_.holds(position) || last_.end == size_) return;
    if (last_.end >= announced_end(position).value_or(size_)) return;
    window_ = std::min(largest_window(), 4 * window_);
    const Span span = widen(last_.end, last_.end);
    if (span.start == span.end) return;
    last_ = ahead_ = span;
    // An error here is dropped. The reader then fetches those bytes itself, and meets the error.
    ahead_done_ = std::async(std::launch::async, [this, span] { std::ignore = load(span); });
  }

  bool await_ahead(uint64_t offset) const {
    std::unique_lock lock(mutex_);
    if (!ahead_.holds(offset)) return false;
    const std::shared_future<void> done = ahead_done_;
    lock.unlock();
    done.wait();
    return true;
  }

  std::string key_;
  uint64_t size_;
  Fetch fetch_;
  std::shared_ptr<BlockCache> cache_;

  mutable std::mutex mutex_;
  mutable std::optional<Span> announced_;
  mutable uint64_t window_ = 0;
  mutable bool streaming_ = false;
  mutable Span last_;  // The newest fetch, on demand or ahead.
  mutable Span ahead_;
  mutable std::shared_future<void> ahead_done_;
};

}  // namespace

std::unique_ptr<ReadableFile> open_remote_file(std::string key, uint64_t size, Fetch fetch,
                                               std::shared_ptr<BlockCache> cache) {
  return std::make_unique<RemoteFile>(std::move(key), size, std::move(fetch), std::move(cache));
}

}  // namespace sidekey
