#include "jobs/backup/backup_folder.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "jobs/build/segment_job.h"
#include "shared/base/random_id.h"
#include "shared/base/text.h"
#include "shared/codec/packed.h"
#include "shared/store/data_file.h"
#include "shared/store/s3/s3_store.h"

namespace sidekey {
namespace {

constexpr uint8_t backup_format_version = 2;
const std::string marker_file = "sidekey-backup";
const std::string manifest_file = "manifest";
const std::string files_folder = "sidekey-files";
const std::string unfinished_folder = "sidekey-unfinished";

DataFile as_backed_up(DataFile file) {
  file.name = fmt::format("{}/{:016x}-{}", files_folder, file.checksum, file.bytes);
  return file;
}

bool has_foreign_folder(const std::string& path) {
  return std::ranges::any_of(std::filesystem::directory_iterator(path), [](const auto& entry) {
    return entry.path().filename() != unfinished_folder && entry.path().filename() != "lost+found";
  });
}

}  // namespace

Manifest make_manifest(std::string cluster, int64_t time_ms, std::vector<Table> tables) {
  for (Table& table : tables) {
    std::erase_if(table.indexes,
                  [](const auto& each) { return each.second.state == IndexState::dropping; });
    for (auto& [name, index] : table.indexes) {
      if (index.state == IndexState::building)
        index = made_inactive(index, "it was being built when its backup was taken");
      index.job = 0;
    }
  }
  return {.cluster = std::move(cluster), .time_ms = time_ms, .tables = std::move(tables)};
}

std::vector<DataFile> files_of(const Manifest& manifest) {
  std::vector<DataFile> files;
  std::set<std::string_view> seen;
  for (const Table& table : manifest.tables)
    for_each_file(table, [&](const DataFile& file) {
      if (seen.insert(file.name).second) files.push_back(file);
    });
  return files;
}

BackupFolder::BackupFolder(std::unique_ptr<Store> folder)
    : folder_(std::move(folder)),
      place_(printable(store_place(folder_->uri()))),
      is_remote_(is_s3(folder_->uri())) {}

void BackupFolder::write(const std::string& name, const std::function<void(WritableFile&)>& fill) {
  const std::string first_name = is_remote_ ? name : unfinished_folder + "/" + random_id();
  const auto file = folder_->create(first_name, Durability::synced);
  fill(*file);
  file->finish();
  if (!is_remote_) folder_->move(first_name, name);
}

std::optional<Manifest> BackupFolder::readable_manifest() {
  try {
    return unpack<Manifest>(backup_format_version, folder_->get(manifest_file), manifest_file,
                            "the backup in " + place_);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::corrupt) throw;
    return std::nullopt;
  }
}

void BackupFolder::mark(const std::string& cluster) {
  // On a server of one's own, put() also makes the bucket.
  if (is_remote_)
    folder_->put(marker_file, cluster);
  else
    write(marker_file, [&](WritableFile& file) { file.append(cluster); });
}

void BackupFolder::claim(const std::string& cluster, bool replaces) {
  const std::vector<std::string> names = folder_->list("");
  if (names.empty() && (is_remote_ || !has_foreign_folder(folder_->uri()))) {
    mark(cluster);
    return;
  }
  if (!std::ranges::contains(names, marker_file))
    refuse("{} holds other files; back up to a new or empty folder", place_);
  const auto standing = readable_manifest();
  if ((standing ? standing->cluster : folder_->get(marker_file)) != cluster && !replaces)
    refuse(
        "{} holds the backup of another cluster or data directory; choose another folder, or give "
        "that backup up with " SETTING("replace"),
        place_);
}

// A disk can spoil a file that was once whole. S3 checks its own, and reading them back costs
// money.
bool BackupFolder::has(const DataFile& file, const std::function<void()>& progress) {
  try {
    const auto opened = folder_->open(file.name);
    if (opened->size() != file.bytes) return false;
    if (!is_remote_) read_checked(*opened, file, [&](std::string_view /*bytes*/) { progress(); });
    return true;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::corrupt) throw;
    return false;
  }
}

uint64_t BackupFolder::add(const DataFile& file, const std::function<void(const ByteSink&)>& read,
                           const std::function<void()>& progress) {
  const DataFile kept = as_backed_up(file);
  if (!file.content.empty() || has(kept, progress)) return 0;
  write(kept.name, [&](WritableFile& out) {
    read([&](std::string_view bytes) {
      out.append(bytes);
      progress();
    });
  });
  return file.bytes;
}

void BackupFolder::commit(const Manifest& manifest) {
  std::set<std::string> spare(std::from_range, folder_->list(files_folder));
  std::set<std::string> needed;
  for (const DataFile& file : files_of(manifest))
    if (file.content.empty()) needed.insert(as_backed_up(file).name);
  for (const std::string& name : needed)
    if (spare.erase(name) == 0)
      refuse("{} was removed from {} meanwhile; run the command again", name, place_);
  // An attempt that was given up may get this far long after another backup has.
  if (const auto standing = is_remote_ ? readable_manifest() : std::nullopt;
      standing && standing->cluster == manifest.cluster && standing->time_ms > manifest.time_ms)
    refuse("{} holds a later backup of this cluster", place_);
  write(manifest_file,
        [&](WritableFile& file) { file.append(pack(backup_format_version, manifest)); });
  mark(manifest.cluster);
  if (!is_remote_) spare.insert_range(folder_->list(unfinished_folder));
  folder_->remove_all(std::vector(std::from_range, spare));
}

void BackupFolder::refuse_damage(std::string_view damage) const {
  refuse("the backup in {} cannot be restored: {}", place_, damage);
}

Manifest BackupFolder::manifest() {
  const std::vector<std::string> names = folder_->list("");
  if (!std::ranges::contains(names, manifest_file))
    refuse("{} has no file named {}, so {}", place_, manifest_file,
           std::ranges::contains(names, marker_file) ? "that is lost, or its backup never finished"
                                                     : "it is no backup");
  if (auto found = readable_manifest()) return std::move(*found);
  refuse_damage("its file " + manifest_file + " is damaged");
}

void BackupFolder::read(const DataFile& file, const ByteSink& take) {
  const DataFile kept = as_backed_up(file);
  try {
    const auto opened = open_data_file(*folder_, kept);
    opened->will_read(0, kept.bytes);
    read_checked(*opened, kept, take);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::corrupt) throw;
    refuse_damage(error.what());
  }
}

}  // namespace sidekey
