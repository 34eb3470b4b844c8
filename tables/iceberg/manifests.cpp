#include "tables/iceberg/manifests.h"

#include <algorithm>

#include "formats/avro/avro_file.h"
#include "shared/codec/wire.h"
#include "tables/iceberg/iceberg_deletes.h"
#include "tables/iceberg/iceberg_values.h"
#include "tables/lake/metadata_files.h"

namespace sidekey {
namespace {

constexpr int64_t deleted_status = 2;
constexpr int64_t data_content = 0;
constexpr int64_t position_content = 1;
constexpr int64_t equality_content = 2;
constexpr int64_t deleted_path_field_id = 2147483546;

// A row of a manifest list. An entry that does not give its own snapshot or sequence number has
// these.
struct ListedManifest {
  std::string uri;
  std::optional<int64_t> spec;  // Otherwise its header says.
  int64_t snapshot = 0;
  int64_t sequence = 0;
  int64_t live_files = 0;  // 0 if the list does not say.
};

void refuse_encrypted(const JsonView& record) {
  if (!record.text_of("key_metadata").empty())
    refuse("it uses Iceberg's encryption, which sidekey does not implement");
}

std::vector<ListedManifest> read_manifest_list(Sources& sources, const IcebergSnapshot& snapshot) {
  const TablePaths& paths = snapshot.layout.paths;
  std::vector<ListedManifest> listed;
  listed.reserve(snapshot.manifests.size());
  for (const std::string& path : snapshot.manifests)
    listed.push_back({.uri = paths.admit(sources, path)});
  if (snapshot.manifest_list.empty()) return listed;

  const std::string uri = paths.admit(sources, snapshot.manifest_list);
  const std::string bytes = read_logged_file(sources, uri);
  parsing(uri, [&] {
    AvroFile(bytes).for_each_record([&](const JsonView& row) {
      refuse_encrypted(row);
      // Older writers have other names for the counts.
      const auto count = [&](std::string_view which) {
        return static_cast<int32_t>(
            row.integer_of(fmt::format("{}_files_count", which),
                           row.integer_of(fmt::format("{}_data_files_count", which), 0)));
      };
      listed.push_back({.uri = paths.admit(sources, row["manifest_path"].text()),
                        .spec = row["partition_spec_id"].integer(),
                        .snapshot = row.integer_of("added_snapshot_id", 0),
                        .sequence = row.integer_of("sequence_number", 0),
                        .live_files = int64_t{count("added")} + count("existing")});
    });
    if (listed.empty() && snapshot.claims_files) refuse("it is cut short, and lists no manifest");
  });
  return listed;
}

class EntryReader {
 public:
  EntryReader(Sources& sources, const IcebergLayout& layout, const ListedManifest& manifest,
              int64_t spec)
      : sources_(sources), layout_(layout), manifest_(manifest), spec_(spec) {}

  [[nodiscard]] ManifestEntry read(const JsonView& record) const {
    const JsonView file = record["data_file"];
    refuse_encrypted(file);
    ManifestEntry entry{.sequence = record.integer_of("sequence_number", manifest_.sequence)};
    entry.partition = take_partition(file["partition"], spec_, layout_, entry.data);
    const std::string uri = layout_.paths.admit(sources_, file["file_path"].text());
    const std::string format = in_capitals(file["file_format"].text());
    const int64_t content = file.integer_of("content", data_content);
    const bool is_vector = content == position_content && format == "PUFFIN";
    if (format != "PARQUET" && format != "ORC" && !is_vector)
      refuse("{} is in the format {}, and sidekey reads only Parquet and ORC", printable(uri),
             quote(format));
    if (content != data_content) {
      read_deletes(file, content, is_vector, entry.deletes.emplace(DeleteFile{.uri = uri}), entry);
      return entry;
    }
    ListedFile& listed = entry.data.listed;
    listed.uri = uri;
    listed.bytes = file["file_size_in_bytes"].count();
    listed.identity = fmt::format("{} {}", layout_.table_id,
                                  record.integer_of("snapshot_id", manifest_.snapshot));
    listed.is_logged = true;
    entry.data.rows = file["record_count"].count();
    add_manifest_statistics(file, layout_, entry.data.bounds);
    return entry;
  }

 private:
  void read_deletes(const JsonView& file, int64_t content, bool is_vector, DeleteFile& deletes,
                    ManifestEntry& entry) const {
    deletes.rows = file["record_count"].count();
    if (is_vector) {
      deletes.kind = iceberg_vector;
      deletes.offset = file["content_offset"].count();
      deletes.bytes = file["content_size_in_bytes"].count();
      entry.only_file = layout_.paths.place_of(file["referenced_data_file"].text());
    } else if (content == position_content) {
      deletes.kind = position_deletes;
      deletes.detail = encode(layout_.paths);
      entry.only_file = only_file_of(file);
    } else if (content == equality_content) {
      deletes.kind = equality_deletes;
      deletes.detail = encode(equality_fields(file));
      if (std::ranges::all_of(layout_.specs.at(spec_), [](const PartitionField& field) {
            return field.transform == "void";
          }))
        entry.partition.clear();
    } else {
      refuse("it lists a file of content {}, which sidekey does not know", content);
    }
  }

  [[nodiscard]] std::string only_file_of(const JsonView& file) const {
    std::string_view path = file.text_of("referenced_data_file");
    const auto lows = statistics_by_id(file, "lower_bounds");
    const auto highs = statistics_by_id(file, "upper_bounds");
    const auto low = lows.find(deleted_path_field_id);
    const auto high = highs.find(deleted_path_field_id);
    if (path.empty() && low != lows.end() && high != highs.end() &&
        low->second.text() == high->second.text())
      path = low->second.text();
    return path.empty() ? "" : layout_.paths.place_of(path);
  }

  [[nodiscard]] LoggedField equality_fields(const JsonView& file) const {
    LoggedField record{.nesting = Nesting::record};
    for (const JsonView& id : file["equality_ids"].items()) {
      const auto field = layout_.all_fields.find(id.integer());
      if (field == layout_.all_fields.end())
        refuse(
            "it has equality deletes on field {}, and sidekey implements those only for a table's "
            "outermost columns",
            id.integer());
      record.children.push_back(field->second);
    }
    if (record.children.empty()) refuse("it has equality deletes on no column");
    return record;
  }

  Sources& sources_;
  const IcebergLayout& layout_;
  const ListedManifest& manifest_;
  int64_t spec_;
};

Manifest parse_manifest(Sources& sources, const IcebergLayout& layout, const ListedManifest& listed,
                        std::string_view bytes) {
  const AvroFile file(bytes);
  const int64_t spec =
      listed.spec ? *listed.spec : snapshot_number(file.note("partition-spec-id")).value_or(0);
  const EntryReader reader(sources, layout, listed, spec);
  Manifest manifest;
  file.for_each_record([&](const JsonView& record) {
    if (record["status"].integer() != deleted_status) manifest.push_back(reader.read(record));
    require_few_enough_files(layout.paths.root, manifest.size());
  });
  // An Avro file that is cut between two blocks shows no other sign of it.
  if (std::cmp_less(manifest.size(), listed.live_files))
    refuse("it is cut short: it has {} files, where its list counts {}", manifest.size(),
           listed.live_files);
  return manifest;
}

}  // namespace

std::vector<std::shared_ptr<const Manifest>> read_manifests(FileCache& files,
                                                            const IcebergSnapshot& snapshot) {
  const IcebergLayout& layout = snapshot.layout;
  std::vector<std::shared_ptr<const Manifest>> manifests;
  for (const ListedManifest& listed : read_manifest_list(files.sources(), snapshot)) {
    const std::string key = fmt::format("manifest {} {} {} {}", layout.checksum, listed.snapshot,
                                        listed.sequence, listed.uri);
    manifests.push_back(files.objects().get<Manifest>(key, [&] {
      const std::string bytes = read_logged_file(files.sources(), listed.uri);
      Manifest manifest = parsing(
          listed.uri, [&] { return parse_manifest(files.sources(), layout, listed, bytes); });
      size_t memory = 0;
      for (const ManifestEntry& entry : manifest)
        memory += sizeof entry + entry.data.memory_bytes();
      return std::pair(std::move(manifest), memory);
    }));
  }
  return manifests;
}

}  // namespace sidekey
