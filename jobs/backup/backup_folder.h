// A backup is a manifest and the files that it names. Those are named after their content, so the
// next backup finds them there. The manifest is replaced last, and only then does any file go.
#pragma once

#include <functional>

#include "shared/model/catalog.h"
#include "shared/store/store.h"

namespace sidekey {

// Every table at one moment. Twin: backup.capnp.
struct Manifest {
  std::string cluster;
  int64_t time_ms = 0;
  std::vector<Table> tables;
};

// No job is backed up, so an index that one was building is INACTIVE, and one it was dropping is
// gone.
Manifest make_manifest(std::string cluster, int64_t time_ms, std::vector<Table> tables);
// Each once, those whose bytes are in the manifest included.
std::vector<DataFile> files_of(const Manifest& manifest);

using ByteSink = std::function<void(std::string_view)>;

class BackupFolder {
 public:
  explicit BackupFolder(std::unique_ptr<Store> folder);

  // Refuses a folder with other files in it. Unless `replaces`, it also refuses another cluster's
  // backup: after a disaster, the new and empty cluster must not overwrite the only copy.
  void claim(const std::string& cluster, bool replaces);
  // Calls `read` for the file's bytes unless it has them, and returns how many it copied.
  // `progress` is called now and then.
  uint64_t add(const DataFile& file, const std::function<void(const ByteSink&)>& read,
               const std::function<void()>& progress);
  // Makes it the backup, and removes the files that it does not need.
  void commit(const Manifest& manifest);

  // These refuse what is missing or damaged, and name it.
  Manifest manifest();
  void read(const DataFile& file, const ByteSink& take);

 private:
  // Says whose the folder is, for when it has no manifest that can be read.
  void mark(const std::string& cluster);
  bool has(const DataFile& file, const std::function<void()>& progress);
  std::optional<Manifest> readable_manifest();
  // The file appears whole, or not at all.
  void write(const std::string& name, const std::function<void(WritableFile&)>& fill);
  [[noreturn]] void refuse_damage(std::string_view damage) const;

  std::unique_ptr<Store> folder_;
  std::string place_;
  bool is_remote_;
};

}  // namespace sidekey
