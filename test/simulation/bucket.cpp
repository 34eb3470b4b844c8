#include "test/simulation/bucket.h"

#include "shared/codec/checksum.h"

namespace sidekey::sim {
namespace {

bool enters_every_folder(const FolderFilter& enter, std::string_view path) {
  for (size_t end = path.find('/'); end != std::string_view::npos; end = path.find('/', end + 1))
    if (!enter(path.substr(0, end))) return false;
  return true;
}

// A backup names its copies after their checksums, and RocksDB puts a random id in each SST. Such a
// name must not reach the trace.
std::string without_checksum(const std::string& uri) {
  const size_t name = uri.rfind('/') + 1;
  const bool is_checksum = uri.find_first_not_of("0123456789abcdef-", name) == std::string::npos;
  return is_checksum ? uri.substr(0, name) + "CHECKSUM" : uri;
}

}  // namespace

void Bucket::call(std::string_view action, const std::string& uri,
                  const std::function<void()>& effect) {
  disk_.call(action, without_checksum(uri), effect);
}

OutsideFile Bucket::describe(const std::string& uri) const {
  const std::string& bytes = files.at(uri);
  return {.uri = uri, .bytes = bytes.size(), .identity = fmt::format("{:016x}", checksum(bytes))};
}

const std::string& Bucket::unchanged_bytes(const OutsideFile& file) const {
  if (!files.contains(file.uri) || describe(file.uri) != file) fail_changed(file);
  return files.at(file.uri);
}

Bucket::Files Bucket::below(const std::string& folder) const {
  Files found;
  for (const auto& [uri, bytes] : files)
    if (uri.starts_with(folder + "/")) found[uri.substr(folder.size() + 1)] = bytes;
  return found;
}

class Bucket::Reader final : public ReadableFile {
 public:
  Reader(Bucket& bucket, OutsideFile file) : bucket_(bucket), file_(std::move(file)) {}

  [[nodiscard]] uint64_t size() const override { return file_.bytes; }

  void read(uint64_t offset, size_t size, char* out) const override {
    bucket_.call("read", file_.uri, [&] {
      if (bucket_.disk_.cuts_read_short())
        fail(ErrorKind::unavailable, "cannot read {}: it is cut short",
             without_checksum(file_.uri));
      const std::string& bytes = bucket_.unchanged_bytes(file_);
      if (offset > bytes.size() || bytes.copy(out, size, offset) < size)
        refuse("{} ends before byte {}", file_.uri, offset + size);
    });
  }

 private:
  Bucket& bucket_;
  OutsideFile file_;
};

class Bucket::Writer final : public WritableFile {
 public:
  Writer(Bucket& bucket, std::string uri) : bucket_(bucket), uri_(std::move(uri)) {}

  void append(std::string_view bytes) override {
    bucket_.call("write", uri_, [&] { bytes_ += bytes; });
  }
  void finish() override {
    bucket_.call("put", uri_, [&] { bucket_.files[uri_] = bytes_; });
  }

 private:
  Bucket& bucket_;
  std::string uri_;
  std::string bytes_;
};

class Bucket::Folder final : public Store {
 public:
  Folder(Bucket& bucket, std::string uri) : bucket_(bucket), uri_(std::move(uri)) {}

  [[nodiscard]] std::string uri() const override { return uri_; }

  std::unique_ptr<ReadableFile> open(const std::string& name) override {
    bucket_.call("open", uri_of(name), [] {});
    if (!bucket_.files.contains(uri_of(name))) fail_damaged(name, "it is missing");
    return std::make_unique<Reader>(bucket_, bucket_.describe(uri_of(name)));
  }

  std::unique_ptr<WritableFile> create(const std::string& name,
                                       Durability /*durability*/) override {
    return std::make_unique<Writer>(bucket_, uri_of(name));
  }

  void put(const std::string& name, std::string_view bytes) override {
    bucket_.call("put", uri_of(name), [&] { bucket_.files[uri_of(name)] = bytes; });
  }

  std::vector<std::string> list(const std::string& folder) override {
    bucket_.call("list", uri_, [] {});
    std::vector<std::string> names;
    for (const auto& [path, bytes] : bucket_.below(folder.empty() ? uri_ : uri_of(folder)))
      if (!path.contains('/'))
        names.push_back(folder.empty() ? path : fmt::format("{}/{}", folder, path));
    bucket_.world_.step("listed", uri_);
    return names;
  }

  void remove(const std::string& name) override { remove_all({name}); }

  // It is one call, since the order of names that are checksums differs from run to run.
  void remove_all(const std::vector<std::string>& names) override {
    bucket_.call("remove", uri_, [&] {
      for (const std::string& name : names) bucket_.files.erase(uri_of(name));
    });
  }

  void move(const std::string& from, const std::string& /*to*/) override {
    refuse("cannot move {}: the simulated bucket has no such call", from);
  }

 private:
  [[nodiscard]] std::string uri_of(const std::string& name) const { return uri_ + "/" + name; }

  Bucket& bucket_;
  std::string uri_;
};

class Bucket::Access final : public Sources {
 public:
  explicit Access(Bucket& bucket) : bucket_(bucket) {}

  // A listing is of one moment, and may be out of date by the time that it is returned.
  std::optional<std::vector<OutsideFile>> list(const std::string& uri,
                                               const FolderFilter& enter) override {
    bucket_.call("list", uri, [] {});
    if (bucket_.files.contains(uri)) return std::vector{bucket_.describe(uri)};
    const Files all = bucket_.below(uri);
    std::vector<OutsideFile> listed;
    for (const auto& [path, bytes] : all)
      if (!enter || enters_every_folder(enter, path))
        listed.push_back(bucket_.describe(fmt::format("{}/{}", uri, path)));
    bucket_.world_.step("listed", uri);
    if (all.empty()) return std::nullopt;
    return listed;
  }

  std::unique_ptr<ReadableFile> open(const OutsideFile& file) override {
    return std::make_unique<Reader>(bucket_, file);
  }
  std::unique_ptr<WritableFile> create(const std::string& uri) override {
    return std::make_unique<Writer>(bucket_, uri);
  }
  std::unique_ptr<Store> open_folder(const std::string& uri) override {
    return std::make_unique<Folder>(bucket_, uri);
  }

 private:
  Bucket& bucket_;
};

std::shared_ptr<Sources> Bucket::sources() { return std::make_shared<Access>(*this); }

}  // namespace sidekey::sim
