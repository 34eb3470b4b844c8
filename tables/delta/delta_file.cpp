#include "tables/delta/delta_file.h"

#include "shared/codec/bytes.h"
#include "shared/model/binary_text.h"
#include "tables/delta/delta_statistics.h"
#include "tables/files/partitions.h"
#include "tables/lake/deletion_vector.h"
#include "tables/lake/metadata_files.h"

namespace sidekey {
namespace {

// Stored in listings: append only.
enum VectorPlace : uint8_t { vector_in_file, vector_in_detail };

// Five characters stand for four bytes.
std::string decode_z85(std::string_view text) {
  constexpr std::string_view digits =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
  if (text.size() % 5 != 0 || text.find_first_not_of(digits) != std::string_view::npos)
    refuse("a deletion vector's text is not Z85");
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(5)) {
    uint32_t word = 0;
    for (const char digit : text.substr(0, 5)) word = (word * 85) + digits.find(digit);
    append_fixed(bytes, std::byteswap(word));
  }
  return bytes;
}

// The text is a folder's name, which may be empty, and then a UUID.
std::string relative_vector_path(std::string_view text) {
  constexpr size_t uuid_digits = 20;
  if (text.size() < uuid_digits) refuse("a deletion vector's name is too short");
  const std::string_view folder = text.substr(0, text.size() - uuid_digits);
  return fmt::format("{}{}deletion_vector_{}.bin", folder, folder.empty() ? "" : "/",
                     format_uuid(decode_z85(text.substr(folder.size()))));
}

DeleteFile describe_vector(const JsonView& vector, const std::string& data_file,
                           const TablePaths& paths, Sources& sources) {
  const std::string_view storage = vector["storageType"].text();
  const std::string_view text = vector["pathOrInlineDv"].text();
  const uint64_t bytes = vector["sizeInBytes"].count();
  const uint64_t rows = vector["cardinality"].count();
  if (storage == "i")
    return {.kind = vector_in_detail,
            .uri = data_file,
            .rows = rows,
            .detail = decode_z85(text).substr(0, bytes)};
  if (storage != "u" && storage != "p")
    refuse("a deletion vector has the unknown storage type {}", quote(storage));
  const auto offset = vector.find("offset");
  return {.kind = vector_in_file,
          .uri = paths.admit(sources,
                             storage == "u" ? relative_vector_path(text) : unescape_path(text)),
          .offset = offset ? offset->count() : 0,
          .bytes = bytes + vector_frame_bytes,
          .rows = rows};
}

void add_partition_values(const JsonView& add, const DeltaSchema& schema, LakeFile& file) {
  for (const size_t column : schema.partitions) {
    const LoggedField& field = schema.fields[column];
    std::string_view text;
    for (const JsonView& value : add["partitionValues"].members())
      if (equal_ignoring_case(value.name(), schema.physical_names[column]) &&
          !value.value().is_null())
        text = value.text();
    // The protocol takes empty text for a missing value, whatever the type.
    std::string scratch;
    Cell cell;
    if (!text.empty())
      cell =
          is_text_or_binary(field.type) ? Cell::of(text) : parse_logged_cell(field, text, scratch);
    file.bounds.add_constant(column, field.type, cell);
    file.listed.partition.push_back({.column = field.key(),
                                     .present = cell.present,
                                     .text = cell.present ? format_cell(field.type, cell) : ""});
  }
}

void take_statistics(const JsonView& statistics, const DeltaSchema& schema, LakeFile& file) {
  file.rows = std::max<int64_t>(statistics.integer_of("numRecords", 0), 0);
  add_delta_statistics(statistics, schema, file.bounds);
}

}  // namespace

std::string delta_file_key(const JsonView& action, const TablePaths& paths) {
  std::string key = paths.place_of(unescape_path(action["path"].text()));
  if (const auto vector = action.find("deletionVector"))
    key += fmt::format("\n{}{}@{}", (*vector)["storageType"].text(),
                       (*vector)["pathOrInlineDv"].text(), vector->integer_of("offset", 0));
  return key;
}

DeltaFile read_delta_file(const JsonView& add, const DeltaSchema& schema, const TablePaths& paths,
                          Sources& sources) {
  DeltaFile read{.file = {.listed = {.uri = paths.admit(sources, unescape_path(add["path"].text())),
                                     .bytes = add["size"].count(),
                                     .identity = fmt::format("{} {}", schema.table_id,
                                                             add.integer_of("modificationTime", 0)),
                                     .is_logged = true}}};
  add_partition_values(add, schema, read.file);
  if (const std::string_view text = add.text_of("stats"); !text.empty()) {
    const boost::json::value parsed = parse_json(text);
    if (!parsed.is_null()) take_statistics(JsonView(parsed, "stats"), schema, read.file);
  } else if (const auto statistics = add.find("stats_parsed")) {
    take_statistics(*statistics, schema, read.file);
  }
  if (const auto vector = add.find("deletionVector")) {
    read.vector = describe_vector(*vector, read.file.listed.uri, paths, sources);
    read.file.rows -= std::min(read.file.rows, read.vector->rows);
  }
  return read;
}

DeletedRows read_delta_vector(FileCache& files, const DeleteFile& vector) {
  if (vector.kind == vector_in_file) return read_deletion_vector(files, vector);
  return std::make_shared<roaring::Roaring>(
      parsing(vector.uri, [&] { return parse_deletion_vector(vector.detail, vector.rows); }));
}

}  // namespace sidekey
