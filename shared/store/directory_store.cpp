#include "shared/store/directory_store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "shared/base/descriptor.h"
#include "shared/base/error.h"
#include "shared/base/random_id.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"
#include "shared/store/disk_room.h"

namespace sidekey {
namespace {

namespace fs = std::filesystem;

// Files in the making for put() lie here, where no listing of the store's folders shows them.
constexpr std::string_view staging_folder = "staging";
constexpr std::string_view reserve_file = "reserve";
// Asking for the free space may be a call over the network.
constexpr size_t room_check_bytes = 256 * kibibyte;

[[noreturn]] void fail_call(std::string_view action, const fs::path& path) {
  const int cause = errno;
  if (cause == ENOSPC || cause == EDQUOT)
    fail(ErrorKind::full, "the disk is full: cannot {} {}: {}", action, path.string(),
         std::generic_category().message(cause));
  fail(ErrorKind::unavailable, "cannot {} {}: {}", action, path.string(),
       std::generic_category().message(cause));
}

Descriptor open_path(const fs::path& path, int flags, mode_t mode = 0) {
  return Descriptor(::open(path.c_str(), flags | O_CLOEXEC, mode));
}

// The rights that a folder passes on to its group; see Readers::owner.
mode_t shared_rights(const fs::path& folder, Readers readers) {
  struct stat status{};
  const bool is_shared = readers == Readers::owner && ::stat(folder.c_str(), &status) == 0 &&
                         (status.st_mode & (S_ISGID | S_IRWXO)) == S_ISGID;
  return is_shared ? status.st_mode & S_IRWXG : 0;
}

void share(const Descriptor& file, const fs::path& path, Readers readers) {
  if (const mode_t group = shared_rights(path.parent_path(), readers); group != 0)
    ::fchmod(file.get(), 0600 | (group & 0060));
}

void sync_directory(const fs::path& directory) {
  const Descriptor opened = open_path(directory, O_RDONLY | O_DIRECTORY);
  if (opened.get() < 0 || ::fsync(opened.get()) != 0) fail_call("sync", directory);
}

class LocalReadableFile final : public ReadableFile {
 public:
  LocalReadableFile(std::string name, const fs::path& path)
      : name_(std::move(name)), path_(path), fd_(open_path(path, O_RDONLY)) {
    if (fd_.get() < 0 && errno == ENOENT) fail_damaged(name_, "it is missing");
    struct stat status{};
    if (fd_.get() < 0 || ::fstat(fd_.get(), &status) != 0) fail_call("open", path_);
    size_ = status.st_size;
  }

  [[nodiscard]] uint64_t size() const override { return size_; }

  void read(uint64_t offset, size_t size, char* out) const override {
    for (size_t done = 0; done < size;) {
      const ssize_t got =
          ::pread(fd_.get(), out + done, size - done, static_cast<off_t>(offset + done));
      if (got == 0) fail_damaged(name_, "it is cut short");
      if (got < 0 && errno != EINTR) fail_call("read", path_);
      if (got > 0) done += got;
    }
  }

 private:
  std::string name_;
  fs::path path_;
  Descriptor fd_;
  uint64_t size_ = 0;
};

// Which of the disk's free space a file may take (disk_room.h).
enum class Room : uint8_t { for_data, all };

class LocalWritableFile final : public WritableFile {
 public:
  LocalWritableFile(const fs::path& path, Durability durability, Room room, Readers readers)
      : path_(path),
        fd_(open_path(path, O_WRONLY | O_CREAT | O_EXCL, readers == Readers::owner ? 0600 : 0666)),
        durability_(durability),
        room_(room) {
    if (fd_.get() < 0) fail_call("create", path_);
    share(fd_, path, readers);
  }
  LocalWritableFile(const LocalWritableFile&) = delete;
  LocalWritableFile& operator=(const LocalWritableFile&) = delete;
  ~LocalWritableFile() override {
    if (!finished_) ::unlink(path_.c_str());
  }

  void append(std::string_view bytes) override {
    unchecked_bytes_ += bytes.size();
    if (room_ == Room::for_data && unchecked_bytes_ >= room_check_bytes) {
      unchecked_bytes_ = 0;
      if (!has_room_for(path_, bytes.size()))
        fail(ErrorKind::full, "the disk is full: there is no space left for {}", path_.string());
    }
    while (!bytes.empty()) {
      const ssize_t put = ::write(fd_.get(), bytes.data(), bytes.size());
      if (put < 0 && errno != EINTR) fail_call("write", path_);
      if (put > 0) bytes.remove_prefix(put);
    }
    // Starting the write-back now leaves finish() little to wait for.
    if (durability_ == Durability::synced)
      ::sync_file_range(fd_.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
  }

  void finish() override {
    const bool synced = durability_ == Durability::synced;
    if (synced && ::fdatasync(fd_.get()) != 0) fail_call("sync", path_);
    if (!fd_.close()) fail_call("close", path_);
    if (synced) sync_directory(path_.parent_path());
    finished_ = true;
  }

 private:
  fs::path path_;
  Descriptor fd_;
  Durability durability_;
  Room room_;
  size_t unchecked_bytes_ = room_check_bytes;
  bool finished_ = false;
};

}  // namespace

void require_store_name(const std::string& name) {
  if (name.starts_with('/') || name.contains("..")) refuse("{} is not a store file", quote(name));
}

void create_synced_directories(const fs::path& directory, Readers readers) {
  if (::access(directory.c_str(), F_OK) == 0) return;
  const fs::path parent = fs::absolute(directory).parent_path();
  create_synced_directories(parent, readers);
  if (::mkdir(directory.c_str(), readers == Readers::owner ? 0700 : 0777) != 0 && errno != EEXIST)
    fail_call("create", directory);
  if (const mode_t group = shared_rights(parent, readers); group != 0)
    ::chmod(directory.c_str(), S_ISGID | 0700 | group);
  sync_directory(parent);
}

bool is_shared_with_group(const fs::path& directory) {
  return shared_rights(directory, Readers::owner) != 0;
}

Descriptor open_or_create(const fs::path& file) {
  Descriptor opened = open_path(file, O_RDWR | O_CREAT, 0600);
  if (opened.get() < 0)
    refuse("cannot open {}: {}", printable(file.string()), std::generic_category().message(errno));
  share(opened, file, Readers::owner);
  return opened;
}

DirectoryStore::DirectoryStore(const fs::path& root, Readers readers)
    : root_(fs::weakly_canonical(fs::absolute(root))), readers_(readers) {}

fs::path DirectoryStore::path_of(const std::string& name) const {
  require_store_name(name);
  return root_ / name;
}

std::unique_ptr<ReadableFile> DirectoryStore::open(const std::string& name) {
  return std::make_unique<LocalReadableFile>(name, path_of(name));
}

std::unique_ptr<WritableFile> DirectoryStore::create(const std::string& name,
                                                     Durability durability) {
  const fs::path path = path_of(name);
  create_synced_directories(path.parent_path(), readers_);
  return std::make_unique<LocalWritableFile>(path, durability, Room::for_data, readers_);
}

void DirectoryStore::put(const std::string& name, std::string_view bytes) {
  Reserve reserve(root_ / staging_folder / reserve_file);
  try {
    put_once(name, bytes);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::full || !reserve.release()) throw;
    put_once(name, bytes);
  }
  reserve.refill();
}

void DirectoryStore::put_once(const std::string& name, std::string_view bytes) {
  const std::string staged = fmt::format("{}/{}", staging_folder, random_id());
  create_synced_directories(root_ / staging_folder, readers_);
  LocalWritableFile file(path_of(staged), Durability::synced, Room::all, readers_);
  file.append(bytes);
  file.finish();
  try {
    move(staged, name);
  } catch (const Error&) {
    remove(staged);
    throw;
  }
}

std::vector<std::string> DirectoryStore::list(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(path_of(folder), error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code removed_meanwhile;
    if (!entry->is_directory(removed_meanwhile))
      names.push_back(fs::path(folder) / entry->path().filename());
  }
  if (error && error != std::errc::no_such_file_or_directory)
    fail(ErrorKind::unavailable, "cannot list {}: {}", path_of(folder).string(), error.message());
  std::ranges::sort(names);
  return names;
}

void DirectoryStore::remove(const std::string& name) {
  const fs::path path = path_of(name);
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) fail_call("remove", path);
}

void DirectoryStore::move(const std::string& from, const std::string& to) {
  const fs::path source = path_of(from);
  const fs::path target = path_of(to);
  create_synced_directories(target.parent_path(), readers_);
  if (::rename(source.c_str(), target.c_str()) != 0) fail_call("move", source);
  sync_directory(target.parent_path());
}

void DirectoryStore::discard_unfinished() {
  for (const std::string& name : list(std::string(staging_folder)))
    if (!name.ends_with(reserve_file)) remove(name);
}

std::unique_ptr<Store> open_store(const std::string& uri) {
  constexpr std::string_view file_scheme = "file://";
  if (uri.starts_with(file_scheme))
    return std::make_unique<DirectoryStore>(uri.substr(file_scheme.size()));
  if (uri.contains("://"))
    refuse("the store must be a directory or an s3:// address, and {} is neither", quote(uri));
  return std::make_unique<DirectoryStore>(uri);
}

}  // namespace sidekey
