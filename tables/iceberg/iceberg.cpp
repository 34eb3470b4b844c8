#include "tables/iceberg/iceberg.h"

#include <algorithm>

#include "shared/codec/wire.h"
#include "shared/source/steady_listing.h"
#include "tables/iceberg/delete_matching.h"
#include "tables/iceberg/iceberg_deletes.h"
#include "tables/iceberg/metadata_finder.h"
#include "tables/iceberg/transforms.h"
#include "tables/lake/lake_table.h"
#include "tables/lake/metadata_files.h"

namespace sidekey {
namespace {

// What a process remembers of the metadata that it last found to be current.
struct IcebergHead {
  MetadataMark mark;
  std::shared_ptr<const LakeVersion> version;
};

std::string root_of_table(Sources& sources, const TableAddress& address, const JsonView& metadata) {
  if (!address.catalog.empty()) return uri_of_location(metadata["location"].text());
  if (!names_metadata_file(address.uri)) return address.uri;
  const std::string folder = address.uri.substr(0, address.uri.rfind('/'));
  if (last_step(folder) == "metadata") return folder.substr(0, folder.rfind('/'));
  // The metadata is kept apart from the table, and only it says where that is.
  std::string root = uri_of_location(metadata["location"].text());
  sources.require_in_a_source(root);
  return root;
}

std::vector<std::string> identity_partitions(const IcebergSnapshot& snapshot,
                                             const std::vector<ColumnDef>& columns) {
  std::vector<std::string> names;
  const IcebergLayout& layout = snapshot.layout;
  const auto spec = layout.specs.find(snapshot.default_spec);
  if (spec == layout.specs.end()) return names;
  for (const auto& [source_id, transform] : spec->second)
    if (transform == "identity" && layout.positions.contains(source_id))
      names.push_back(columns[layout.positions.at(source_id)].name);
  return names;
}

std::shared_ptr<const LakeVersion> read_iceberg_version(FileCache& files,
                                                        const TableAddress& address,
                                                        const FoundMetadata& found,
                                                        std::string_view name) {
  const IcebergSnapshot snapshot = parsing(found.source, [&] {
    const boost::json::value parsed = parse_json(found.json);
    const JsonView metadata =
        address.catalog.empty() ? JsonView(parsed) : JsonView(parsed)["metadata"];
    return read_table_metadata(metadata, root_of_table(files.sources(), address, metadata),
                               {.id = snapshot_number(name.empty() ? address.snapshot : name),
                                .has_own_schema = !address.snapshot.empty()});
  });
  const IcebergLayout& layout = snapshot.layout;
  LakeVersion version{
      .name = fmt::format("{} {}", snapshot.id.value_or(-1), layout.checksum),
      .attachment = {.uri = layout.paths.root, .kind = "iceberg", .detail = encode(address)}};
  version.set_columns(layout.table_id, layout.fields);
  version.attachment.partitions = identity_partitions(snapshot, version.attachment.columns);
  set_iceberg_files(read_manifests(files, snapshot), version);
  return std::make_shared<LakeVersion>(std::move(version));
}

class IcebergFormat final : public LakeFormat {
 public:
  std::shared_ptr<const LakeVersion> read(FileCache& files, const TableAddress& address,
                                          std::string_view name) const override {
    const std::string key = "iceberg head " + encode(address);
    const auto known = name.empty() ? files.objects().find<IcebergHead>(key) : nullptr;
    const auto found = find_metadata(files.sources(), address, known ? &known->mark : nullptr);
    if (!found) return known->version;
    auto version = read_iceberg_version(files, address, *found, name);
    if (name.empty())
      files.objects().replace(key, std::make_shared<IcebergHead>(found->mark, version),
                              version->memory_bytes);
    return version;
  }

  DeletedRows deleted_rows(FileCache& files, const FileListing& listing,
                           const ListedFile& file) const override {
    return read_iceberg_deletes(files, listing, file);
  }

  [[nodiscard]] uint32_t bucket_of(Type type, Cell cell, uint32_t buckets) const override {
    return iceberg_bucket(type, cell, buckets);
  }
};

const IcebergFormat iceberg_format;

}  // namespace

bool is_iceberg(Sources& sources, const TableAddress& address) {
  return !address.catalog.empty() || names_metadata_file(address.uri) ||
         sources.read_whole(version_hint_of(address.uri));
}

Attachment describe_iceberg(FileCache& files, const TableAddress& address) {
  return iceberg_format.read(files, address, {})->attachment;
}

std::unique_ptr<TableSnapshot> open_iceberg(const Table& table, int64_t /*time_ms*/,
                                            uint64_t /*version*/) {
  return open_lake_snapshot(table, iceberg_format);
}

}  // namespace sidekey
