#pragma once

#include <filesystem>

#include "shared/base/descriptor.h"
#include "shared/store/store.h"

namespace sidekey {

// Who may read a new file or folder.
enum class Readers : uint8_t {
  // And the group of the folder that it is made in, if that was set up for sharing: with the
  // set-group-ID bit, and closed to all others.
  owner,
  by_umask,  // For what a user asked to have written out.
};

// A store in a local or shared directory, which is created at the first write.
class DirectoryStore final : public Store {
 public:
  explicit DirectoryStore(const std::filesystem::path& root, Readers readers = Readers::owner);

  [[nodiscard]] std::string uri() const override { return root_; }
  std::unique_ptr<ReadableFile> open(const std::string& name) override;
  std::unique_ptr<WritableFile> create(const std::string& name, Durability durability) override;
  void put(const std::string& name, std::string_view bytes) override;
  std::vector<std::string> list(const std::string& folder) override;
  void remove(const std::string& name) override;
  void move(const std::string& from, const std::string& to) override;
  void discard_unfinished() override;

 private:
  [[nodiscard]] std::filesystem::path path_of(const std::string& name) const;

  void put_once(const std::string& name, std::string_view bytes);

  std::filesystem::path root_;
  Readers readers_;
};

// Refuses a name that could lead out of a store.
void require_store_name(const std::string& name);

// Creates `directory` and its parents so that they outlive a power cut.
void create_synced_directories(const std::filesystem::path& directory,
                               Readers readers = Readers::owner);

// Whether what is made in `directory` is its group's too; see Readers::owner.
bool is_shared_with_group(const std::filesystem::path& directory);
// Opens a file to read and write it in place, and makes it for Readers::owner if need be.
Descriptor open_or_create(const std::filesystem::path& file);

// Takes a path or a file:// address, and refuses other schemes.
std::unique_ptr<Store> open_store(const std::string& uri);

}  // namespace sidekey
