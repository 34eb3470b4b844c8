#include "shared/store/s3/s3_store.h"

#include <future>
#include <map>
#include <ranges>

#include "shared/base/text.h"
#include "shared/store/directory_store.h"
#include "shared/store/remote_file.h"
#include "shared/store/s3/explained.h"

namespace sidekey {
namespace {

using Cause = S3Failure::Cause;

constexpr size_t sizes_max = 10'000;
constexpr size_t parts_read_at_once = 8;

class S3Store final : public Store {
 public:
  S3Store(S3Path root, const S3Settings& settings, std::shared_ptr<BlockCache> cache)
      : root_(std::move(root)),
        service_(std::make_shared<S3Service>(settings)),
        cache_(std::move(cache)) {}

  // Credentials and profiles are each machine's own, so they are not passed on.
  [[nodiscard]] std::string uri() const override {
    const S3Settings& settings = service_->settings();
    return fmt::format("{}?{}region={}{}", root_.uri(),
                       settings.endpoint.empty() ? "" : "endpoint=" + settings.endpoint + "&",
                       settings.region,
                       settings.addressing.empty() ? "" : "&addressing=" + settings.addressing);
  }

  [[nodiscard]] size_t memory_bytes() const override { return cache_ ? cache_->memory_bytes() : 0; }

  // Whoever asks for the size wants the file as it is now, as `verify` does.
  std::unique_ptr<ReadableFile> open(const std::string& name) override {
    if (cache_) cache_->forget(path_of(name).path());
    return open_file(name, explained(on_file(name), [&] { return ask_size(name); }), nullptr);
  }

  std::unique_ptr<ReadableFile> open_known(const std::string& name, uint64_t bytes) override {
    return open_file(name, bytes, cache_);
  }

  void read_parts(const std::vector<PartRead>& parts) override {
    std::atomic<size_t> next = 0;
    const auto read_some = [&] {
      for (size_t i = next++; i < parts.size(); i = next++) {
        const PartRead& part = parts[i];
        explained(on_file(part.name),
                  [&] { service_->read(path_of(part.name), part.offset, part.size, part.out); });
      }
    };
    // If one throws, the destructors wait for the others, which write to the caller's memory.
    std::vector<std::future<void>> helpers;
    for (size_t i = 1; i < std::min(parts.size(), parts_read_at_once); ++i)
      helpers.push_back(std::async(std::launch::async, read_some));
    read_some();
    for (std::future<void>& helper : helpers) helper.get();
  }

  [[nodiscard]] uint64_t part_bytes_max() const override { return 64 * mebibyte; }

  std::unique_ptr<WritableFile> create(const std::string& name,
                                       Durability /*durability*/) override {
    return std::make_unique<ExplainedUpload>(*service_, path_of(name), on("write " + name));
  }

  void put(const std::string& name, std::string_view bytes) override {
    if (bucket_missing_)
      explained(on("create the bucket"), [&] { service_->create_bucket(root_.bucket); });
    bucket_missing_ = false;
    ExplainedUpload file(*service_, path_of(name), on("write " + name));
    file.append(bytes);
    file.finish();
  }

  std::vector<std::string> list(const std::string& folder) override {
    const size_t root_size = path_of("").key.size();
    std::vector<std::string> names;
    try {
      for (const S3Object& object :
           service_->list(root_.bucket, path_of(folder.empty() ? "" : folder + "/").key,
                          S3Service::Depth::top))
        names.push_back(object.key.substr(root_size));
      answered_ = true;
    } catch (const S3Failure& failure) {
      // On a server of one's own, a bucket is made at the first write, as a directory would be.
      // On AWS it is a public name, with policies that its owner must choose.
      bucket_missing_ = failure.cause() == Cause::no_bucket && !answered_ &&
                        !service_->settings().endpoint.empty();
      if (!bucket_missing_) on("list the files")(failure);
    }
    return names;
  }

  void remove(const std::string& name) override { remove_all({name}); }

  void remove_all(const std::vector<std::string>& names) override {
    std::vector<std::string> keys;
    for (const std::string& name : names) {
      keys.push_back(path_of(name).key);
      if (cache_) cache_->forget(path_of(name).path());
    }
    explained(on("remove files"), [&] { service_->remove(root_.bucket, keys); });
  }

  void move(const std::string& from, const std::string& to) override {
    explained(on("move " + from), [&] { service_->move(path_of(from), path_of(to)); });
  }

 private:
  [[nodiscard]] S3Path path_of(const std::string& name) const {
    require_store_name(name);
    return {.bucket = root_.bucket, .key = root_.key.empty() ? name : root_.key + "/" + name};
  }

  uint64_t ask_size(const std::string& name) {
    const uint64_t bytes = service_->size_of(path_of(name));
    const std::scoped_lock lock(mutex_);
    if (sizes_.size() == sizes_max) sizes_.clear();
    return sizes_[name] = bytes;
  }

  // Asks once for each file, however often it is opened.
  uint64_t known_size(const std::string& name) {
    if (const std::scoped_lock lock(mutex_); sizes_.contains(name)) return sizes_[name];
    return ask_size(name);
  }

  std::unique_ptr<ReadableFile> open_file(const std::string& name, uint64_t bytes,
                                          std::shared_ptr<BlockCache> cache) {
    const S3Path path = path_of(name);
    return open_remote_file(
        path.path(), bytes,
        [=, this, explain = on_file(name)](uint64_t offset, size_t size, char* out) {
          if (const uint64_t found = explained(explain, [&] { return known_size(name); });
              found != bytes)
            fail_damaged(name, fmt::format("it has {} bytes, and {} were written", found, bytes));
          if (offset > bytes || size > bytes - offset) fail_damaged(name, "it is cut short");
          explained(explain, [&] { service_->read(path, offset, size, out); });
        },
        std::move(cache));
  }

  [[nodiscard]] Explain on(std::string action) const {
    return [this, action = std::move(action)](const S3Failure& failure) {
      const std::string message =
          fmt::format("cannot {} in the store {}: {}", action, uri(), printable(failure.what()));
      if (failure.cause() == Cause::full) fail(ErrorKind::full, "{}", message);
      // The settings are blamed only until the store has answered once. After that a refusal is
      // taken for an outage, since a server that is starting may refuse anything.
      if (!answered_ && failure.cause() == Cause::no_bucket) refuse("{}", message);
      if (!answered_ && failure.cause() == Cause::untrusted)
        refuse("{}; name its authority in AWS_CA_BUNDLE", message);
      if (!answered_ && failure.cause() == Cause::refused)
        refuse("{}; check " SETTING("store-region") ", and AWS_ACCESS_KEY_ID or " SETTING(
                   "store-profile"),
               message);
      throw Error(ErrorKind::unavailable, message, uri());
    };
  }

  [[nodiscard]] Explain on_file(const std::string& name) const {
    return [this, name](const S3Failure& failure) {
      if (failure.cause() == Cause::no_object) fail_damaged(name, "it is missing");
      if (failure.cause() == Cause::too_short) fail_damaged(name, "it is cut short");
      on("read " + name)(failure);
    };
  }

  S3Path root_;
  std::shared_ptr<S3Service> service_;
  std::shared_ptr<BlockCache> cache_;
  std::mutex mutex_;
  std::map<std::string, uint64_t> sizes_;
  std::atomic<bool> answered_ = false;
  std::atomic<bool> bucket_missing_ = false;
};

}  // namespace

std::string store_place(const std::string& uri) {
  return is_s3(uri) ? uri.substr(0, uri.find('?')) : uri;
}

std::unique_ptr<Store> open_s3_store(const std::string& uri, S3Settings settings,
                                     std::shared_ptr<BlockCache> cache) {
  const std::string place = store_place(uri);
  const std::string query = uri.substr(std::min(place.size() + 1, uri.size()));
  const std::map<std::string_view, std::string*> known{{"endpoint=", &settings.endpoint},
                                                       {"region=", &settings.region},
                                                       {"addressing=", &settings.addressing}};
  for (const auto piece : std::views::split(query, '&')) {
    const std::string_view pair(piece);
    const auto setting = known.find(pair.substr(0, pair.find('=') + 1));
    if (setting == known.end())
      refuse("the address of a store takes only endpoint=, region= and addressing= after its `?`");
    if (setting->second->empty()) *setting->second = pair.substr(setting->first.size());
  }
  return std::make_unique<S3Store>(S3Path::parse(place), settings, std::move(cache));
}

}  // namespace sidekey
