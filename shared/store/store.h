// Where immutable files live. Names are relative, as in `data/x`. Every call may throw: a missing
// or short file is ErrorKind::corrupt and names the file, and anything else is unavailable.
// When a remote store does not answer, the error's subject is the store's uri.
//
// A Store and a ReadableFile may be used from many threads.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace sidekey {

class ReadableFile {
 public:
  virtual ~ReadableFile() = default;
  [[nodiscard]] virtual uint64_t size() const = 0;
  // Reads all of `size` bytes or throws, so that no caller can take an error for the end.
  virtual void read(uint64_t offset, size_t size, char* out) const = 0;
  // Says that this range will be read from start to end, so that a remote file can fetch it in few
  // requests, and nothing beyond it.
  virtual void will_read(uint64_t /*offset*/, uint64_t /*size*/) const {}

  [[nodiscard]] std::string read_string(uint64_t offset, size_t size) const {
    std::string bytes(size, '\0');
    read(offset, size, bytes.data());
    return bytes;
  }
};

// A file that is destroyed before finish() is removed.
class WritableFile {
 public:
  virtual ~WritableFile() = default;
  virtual void append(std::string_view bytes) = 0;
  virtual void finish() = 0;
};

enum class Durability : uint8_t {
  scratch,  // May be lost or torn by a power cut.
  synced,   // Once finished, the bytes and the name outlive a power cut.
};

// A read of all of `size` bytes from one file.
struct PartRead {
  std::string name;
  uint64_t offset = 0;
  size_t size = 0;
  char* out = nullptr;
};

class FileSink {
 public:
  virtual ~FileSink() = default;
  // REQUIRES: the name is new. A directory checks that; S3 would replace the file.
  virtual std::unique_ptr<WritableFile> create(const std::string& name, Durability durability) = 0;
};

class Store : public FileSink {
 public:
  // What another process opens to reach the same files.
  [[nodiscard]] virtual std::string uri() const = 0;

  virtual std::unique_ptr<ReadableFile> open(const std::string& name) = 0;
  // For a file whose size was recorded and whose name is never reused. A remote store then need not
  // ask for the size, and may cache the bytes; it finds a missing file only when that is read.
  virtual std::unique_ptr<ReadableFile> open_known(const std::string& name, uint64_t /*bytes*/) {
    return open(name);
  }
  // For bytes that are read once. A remote store makes one request for each part and no other,
  // sends several at a time, and caches nothing.
  virtual void read_parts(const std::vector<PartRead>& parts) {
    for (const PartRead& part : parts) open(part.name)->read(part.offset, part.size, part.out);
  }
  // Larger parts of a scratch file gain nothing. On a disk they would leave the processor's cache.
  [[nodiscard]] virtual uint64_t part_bytes_max() const { return uint64_t{256} << 10; }
  // Durable and all or nothing; replaces a file of that name.
  virtual void put(const std::string& name, std::string_view bytes) = 0;
  // The names, folder included, in ascending order. An empty `folder` is the top.
  virtual std::vector<std::string> list(const std::string& folder) = 0;
  // Removing a missing file succeeds.
  virtual void remove(const std::string& name) = 0;
  virtual void remove_all(const std::vector<std::string>& names) {
    for (const std::string& name : names) remove(name);
  }
  virtual void move(const std::string& from, const std::string& to) = 0;
  // Removes what a put() left when its process was killed. One that is under way then fails.
  virtual void discard_unfinished() {}
  // What it takes of the process's memory budget for its cache.
  [[nodiscard]] virtual size_t memory_bytes() const { return 0; }

  std::string get(const std::string& name) {
    const auto file = open(name);
    return file->read_string(0, file->size());
  }
};

}  // namespace sidekey
