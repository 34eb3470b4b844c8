#include "tables/iceberg/delete_matching.h"

#include <algorithm>
#include <unordered_map>

#include "tables/iceberg/iceberg_deletes.h"

namespace sidekey {
namespace {

class DeleteMatcher {
 public:
  explicit DeleteMatcher(std::vector<DeleteFile>& deletes) : deletes_(deletes) {}

  // `entry` must outlive it.
  void add(const ManifestEntry& entry, const DeleteFile& deletes) {
    auto& group =
        entry.only_file.empty() ? by_partition_[entry.partition] : by_file_[entry.only_file];
    group.push_back(
        {.position = static_cast<uint32_t>(deletes_.size()), .sequence = entry.sequence});
    deletes_.push_back(deletes);
  }

  [[nodiscard]] LakeFile with_deletes(const ManifestEntry& entry) const {
    LakeFile file = entry.data;
    std::vector<uint32_t>& found = file.listed.deletes;
    add_applying(by_file_, file.listed.uri, entry.sequence, found);
    const auto is_kind = [&](uint8_t kind) {
      return [this, kind](uint32_t position) { return deletes_[position].kind == kind; };
    };
    for (const uint32_t position : found) file.rows -= std::min(file.rows, deletes_[position].rows);
    add_applying(by_partition_, entry.partition, entry.sequence, found);
    add_applying(by_partition_, "", entry.sequence, found);
    // A vector holds all of its file's earlier position deletes.
    if (std::ranges::any_of(found, is_kind(iceberg_vector)))
      std::erase_if(found, is_kind(position_deletes));
    return file;
  }

 private:
  struct Deletes {
    uint32_t position;
    int64_t sequence;
  };
  using Groups = std::unordered_map<std::string_view, std::vector<Deletes>>;

  // An upsert deletes a key and writes it again in one commit, so equality deletes spare the rows
  // of their own commit. Position deletes do not.
  void add_applying(const Groups& groups, std::string_view key, int64_t data_sequence,
                    std::vector<uint32_t>& found) const {
    const auto group = groups.find(key);
    if (group == groups.end()) return;
    for (const auto& [position, sequence] : group->second)
      if (sequence > data_sequence ||
          (sequence == data_sequence && deletes_[position].kind != equality_deletes))
        found.push_back(position);
  }

  std::vector<DeleteFile>& deletes_;
  Groups by_file_;
  Groups by_partition_;
};

}  // namespace

void set_iceberg_files(std::span<const std::shared_ptr<const Manifest>> manifests,
                       LakeVersion& version) {
  DeleteMatcher matcher(version.listing.deletes);
  for (const auto& manifest : manifests)
    for (const ManifestEntry& entry : *manifest)
      if (const auto& deletes = entry.deletes) matcher.add(entry, *deletes);
  std::vector<LakeFile> files;
  for (const auto& manifest : manifests)
    for (const ManifestEntry& entry : *manifest)
      if (!entry.deletes) files.push_back(matcher.with_deletes(entry));
  version.set_files(std::move(files));
}

}  // namespace sidekey
