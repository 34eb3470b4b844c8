#include "cli/places.h"

#include <fstream>

#include "cli/node.h"
#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/store/directory_store.h"
#include "shared/store/s3/s3_store.h"
#include "shared/store/split_store.h"

namespace sidekey {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t cache_memory_share = 8;
constexpr uint64_t cache_disk_share = 4;  // Of what is free.
constexpr uint64_t cache_disk_bytes_max = 16 * 1024 * mebibyte;
const std::string remembered_store_file = "store-address";

std::vector<SourceSection> source_sections(const Arguments& arguments) {
  std::map<std::string, SourceSection> named;
  for (const auto& [name, values] : arguments.options) {
    if (!name.starts_with("source.")) continue;
    const std::string title = name.substr(0, name.rfind('.'));
    const std::string key = name.substr(title.size() + 1);
    SourceSection& section = named[title];
    const std::map<std::string, std::string*> settings{{"root", &section.root},
                                                       {"endpoint", &section.s3.endpoint},
                                                       {"region", &section.s3.region},
                                                       {"profile", &section.s3.profile},
                                                       {"addressing", &section.s3.addressing}};
    if (title == "source" || !settings.contains(key))
      fail(ErrorKind::usage,
           "the config file sets {}; a [source.NAME] section takes root, endpoint, region, "
           "profile and addressing, and other options go above the first section",
           quote(name));
    if (values.size() > 1) fail(ErrorKind::usage, "[{}] sets {} twice", printable(title), key);
    *settings.at(key) = values.at(0);
  }
  std::vector<SourceSection> sections;
  for (const auto& [title, section] : named) {
    if (!is_s3(section.root) && !section.root.starts_with('/'))
      fail(ErrorKind::usage, "[{}] needs a root: an absolute path, or s3://BUCKET/PREFIX",
           printable(title));
    sections.push_back(section);
  }
  return sections;
}

std::shared_ptr<BlockCache> make_cache(const Arguments& arguments, uint64_t memory_bytes) {
  if (!arguments.has("scratch"))
    return std::make_shared<BlockCache>(memory_bytes / cache_memory_share);
  const fs::path directory = scratch_directory(arguments);
  return std::make_shared<BlockCache>(
      std::min(cache_disk_bytes_max, fs::space(directory).available / cache_disk_share), directory);
}

// Where a server keeps its log and its secrets.
std::vector<fs::path> private_paths(const Arguments& arguments) {
  std::vector<fs::path> paths{data_directory(arguments)};
  for (const char* option : {"config", "token-file", "etcd-key", "etcd-password-file", "http-key"})
    paths.emplace_back(arguments.text(option));
  for (const auto& [variable, below] : {std::pair("HOME", "/.aws"),
                                        {"HOME", "/.config/sidekey"},
                                        {"XDG_CONFIG_HOME", "/sidekey"},
                                        {"AWS_SHARED_CREDENTIALS_FILE", ""}})
    if (const char* value = std::getenv(variable)) paths.emplace_back(std::string(value) + below);
  std::error_code hidden;
  std::erase_if(paths, [&](const fs::path& path) { return !fs::exists(path, hidden); });
  return paths;
}

struct StoreChoice {
  std::string uri;
  std::string profile;
};

StoreChoice remembered_store(const Arguments& arguments) {
  StoreChoice choice;
  std::ifstream file(data_directory(arguments) / remembered_store_file);
  std::getline(std::getline(file, choice.uri), choice.profile);
  return choice;
}

std::unique_ptr<Store> open_chosen(const Arguments& arguments, const StoreChoice& choice,
                                   std::shared_ptr<BlockCache> cache) {
  // Only a worker has a cache.
  const bool is_for_worker = cache != nullptr;
  std::string uri = arguments.text("store", choice.uri);
  if (!is_s3(uri)) return open_store(uri);
  // Naming the known store again must not send its requests to another server.
  if (is_s3(choice.uri) && !uri.contains('?') && outside_uri(uri) == store_place(choice.uri))
    uri = choice.uri;
  return open_s3_store(uri,
                       {.endpoint = arguments.text("store-endpoint"),
                        .region = arguments.text("store-region"),
                        .profile = arguments.text("store-profile", choice.profile),
                        .addressing = arguments.text("store-addressing"),
                        .is_patient = is_for_worker},
                       std::move(cache));
}

}  // namespace

std::vector<Option> with_store_options(std::vector<Option> own, const std::string& what) {
  own.push_back({.name = "store", .value = "DIR|s3://BUCKET/PREFIX", .help = what});
  own.push_back(
      {.name = "store-endpoint", .value = "URL", .help = "The store's S3 server (default: AWS)"});
  own.push_back({.name = "store-region", .value = "NAME", .help = "The store's S3 region"});
  own.push_back(
      {.name = "store-profile",
       .value = "NAME",
       .help = "The AWS profile with the store's keys, or @instance for the machine's role"});
  own.push_back(
      {.name = "store-addressing",
       .value = "path|virtual",
       .help = "With virtual, the bucket is part of the endpoint's host name (default: path)"});
  return own;
}

std::unique_ptr<Store> open_store(const Arguments& arguments) {
  StoreChoice choice = remembered_store(arguments);
  if (choice.uri.empty()) choice.uri = data_directory(arguments) / "store";
  return open_chosen(arguments, choice, nullptr);
}

std::unique_ptr<Store> with_runs_nearby(const Arguments& arguments, std::unique_ptr<Store> store) {
  if (!is_s3(store->uri())) return store;
  return split_store(std::move(store), data_directory(arguments) / "runs");
}

void remember_store(const Arguments& arguments, const Store& store) {
  const fs::path directory = data_directory(arguments);
  if (!is_s3(store.uri()) || !arguments.has("store") || arguments.has("etcd") ||
      fs::exists(directory / "store"))
    return;
  const StoreChoice before = remembered_store(arguments);
  const std::string profile = arguments.text("store-profile", before.profile);
  if (before.uri != store.uri() || before.profile != profile)
    DirectoryStore(directory).put(remembered_store_file, store.uri() + "\n" + profile + "\n");
}

WorkerPlaces worker_places(const Arguments& arguments, Reach reach, uint64_t memory_bytes) {
  const auto cache = make_cache(arguments, memory_bytes);
  const auto sources = std::make_shared<GuardedSources>(reach, source_sections(arguments), cache);
  const bool server = reach == Reach::sections;
  if (server)
    for (const fs::path& path : private_paths(arguments)) sources->exclude(path);
  return {.sources = sources, .open_store = [=](const std::string& uri) {
            const StoreChoice own = remembered_store(arguments);
            auto store =
                open_chosen(arguments, own.uri == uri ? own : StoreChoice{.uri = uri}, cache);
            if (!server) return with_runs_nearby(arguments, std::move(store));
            sources->exclude(store_place(store->uri()));
            return store;
          }};
}

std::filesystem::path scratch_directory(const Arguments& arguments) {
  if (!arguments.has("scratch")) return {};
  fs::path directory = arguments.text("scratch");
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) refuse("cannot use {} for --scratch: {}", quote(directory.string()), error.message());
  return directory;
}

}  // namespace sidekey
