#include "formats/input/input_file.h"

#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "formats/input/decompressed_stream.h"
#include "shared/base/byte_order_mark.h"
#include "shared/base/text.h"
#include "shared/codec/bytes.h"
#include "shared/source/arrow_file.h"
#include "shared/source/sources.h"
#include "shared/store/data_file.h"

namespace sidekey {
namespace {

namespace fs = std::filesystem;

const std::array<std::pair<std::string_view, arrow::Compression::type>, 3> compressions{{
    {".gz", arrow::Compression::GZIP},
    {".zst", arrow::Compression::ZSTD},
    {".bz2", arrow::Compression::BZ2},
}};

arrow::Compression::type compression_of(const InputFile& file) {
  for (const auto& [ending, compression] : compressions)
    if (equal_ignoring_case(fs::path(file.name).extension().string(), ending)) return compression;
  return arrow::Compression::UNCOMPRESSED;
}

// Joins an upload's parts. Each is checked whole, since a flipped byte in a CSV file would load.
// One thread reads it at a time.
class UploadedFile final : public ReadableFile {
 public:
  UploadedFile(const InputFile& file, Store& store) : file_(file), store_(store) {}

  [[nodiscard]] uint64_t size() const override { return file_.bytes; }

  void read(uint64_t offset, size_t size, char* out) const override {
    for (const uint64_t end = offset + size; offset < end;) {
      if (offset < part_start_ || offset >= part_start_ + part_.size()) read_part(offset);
      const std::string_view bytes =
          std::string_view(part_).substr(offset - part_start_, end - offset);
      out = put_bytes(out, bytes);
      offset += bytes.size();
    }
  }

 private:
  void read_part(uint64_t offset) const {
    part_start_ = 0;
    for (const DataFile& part : file_.parts) {
      if (offset < part_start_ + part.bytes) {
        std::string bytes;
        read_checked(*open_data_file(store_, part), part,
                     [&](std::string_view read) { bytes += read; });
        part_ = std::move(bytes);
        return;
      }
      part_start_ += part.bytes;
    }
    refuse("the upload of {} is shorter than the file", quote(file_.name));
  }

  const InputFile& file_;
  Store& store_;
  mutable uint64_t part_start_ = 0;
  mutable std::string part_;
};

[[noreturn]] void refuse_changed(const InputFile& file) {
  refuse("{} changed while it was being loaded; load it again", quote(file.name));
}

// To a load, a change is no reason to try again: the pieces that were planned no longer fit.
class FileInPlace final : public ReadableFile {
 public:
  FileInPlace(const InputFile& file, OutsideFile place, Sources& sources)
      : file_(file), place_(std::move(place)) {
    unless_changed([&] { opened_ = sources.open(place_); });
  }

  [[nodiscard]] uint64_t size() const override { return place_.bytes; }
  void read(uint64_t offset, size_t size, char* out) const override {
    unless_changed([&] { opened_->read(offset, size, out); });
  }

 private:
  template <class Call>
  void unless_changed(Call call) const {
    try {
      call();
    } catch (const Error& error) {
      if (error.subject() == place_.uri) refuse_changed(file_);
      throw;
    }
  }

  const InputFile& file_;
  OutsideFile place_;
  std::unique_ptr<ReadableFile> opened_;
};

OutsideFile find_file(const std::string& uri, Sources& sources) {
  const auto found = sources.list(uri, [](std::string_view /*folder*/) { return false; });
  if (!found || found->size() != 1 || found->front().uri != uri) refuse_absent(uri);
  return found->front();
}

// Also over several lines, so that such a file is refused and not read as one column.
bool starts_as_json(std::string_view start) {
  std::string marks(start.substr(start.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  std::erase_if(marks, [](char c) { return std::string_view(" \t\r\n").contains(c); });
  return marks.starts_with("{\"") || marks.starts_with("{}") || marks.starts_with("[{");
}

}  // namespace

bool is_compressed(const InputFile& file) {
  return compression_of(file) != arrow::Compression::UNCOMPRESSED;
}

bool has_ending(const InputFile& file, std::string_view ending) {
  return equal_ignoring_case(ending_of(file), ending);
}

void require_loadable(const InputFile& file) {
  for (const char* ending : {".xlsx", ".xls", ".zip"})
    if (has_ending(file, ending))
      refuse("cannot load {}: sidekey reads CSV, TSV, JSON, Parquet and ORC, and no {} files",
             quote(file.name), ending);
}

FileFormat format_of(const InputFile& file, TaskContext& context) {
  if (const auto format = format_by_ending(file)) return *format;
  if (file.headerless) return FileFormat::csv;
  std::array<char, 256> bytes{};
  const auto text = open_text(file, 0, context);
  const std::string_view start(bytes.data(),
                               check_read(text->Read(bytes.size(), bytes.data()), file));
  if (starts_as_json(start)) return FileFormat::json_lines;
  constexpr size_t magic_bytes = 4;
  if (is_compressed(file) || start.size() < magic_bytes) return FileFormat::csv;
  const std::string end =
      open_bytes(file, context)->read_string(file.bytes - magic_bytes, magic_bytes);
  return (start.starts_with("PAR1") && end == "PAR1") ||
                 (start.starts_with("ORC") && end.starts_with("ORC"))
             ? FileFormat::columnar
             : FileFormat::csv;
}

void check_read(const arrow::Status& status, const InputFile& file) {
  if (!status.ok()) refuse("cannot read {}: {}", quote(file.name), printable(status.message()));
}

std::unique_ptr<ReadableFile> open_bytes(const InputFile& file, TaskContext& context) {
  if (file.uri.empty() && file.local_path.empty())
    return std::make_unique<UploadedFile>(file, context.store());
  OutsideFile place{.uri = file.uri, .bytes = file.bytes, .identity = file.identity};
  if (file.uri.empty()) {
    place = find_file(file.local_path, context.sources());
    require_unchanged(file);
  }
  return std::make_unique<FileInPlace>(file, std::move(place), context.sources());
}

void refuse_absent(const std::string& uri) {
  refuse("cannot read {}: there is no such file", printable(uri));
}

std::string ending_of(const InputFile& file) {
  const fs::path name(file.name);
  return (is_compressed(file) ? name.stem() : name).extension();
}

std::optional<FileFormat> format_by_ending(const InputFile& file) {
  constexpr std::array<std::pair<std::string_view, FileFormat>, 9> formats{{
      {".csv", FileFormat::csv},
      {".tsv", FileFormat::csv},
      {".jsonl", FileFormat::json_lines},
      {".ndjson", FileFormat::json_lines},
      {".json", FileFormat::json_lines},
      {".parquet", FileFormat::columnar},
      {".parq", FileFormat::columnar},
      {".pq", FileFormat::columnar},
      {".orc", FileFormat::columnar},
  }};
  for (const auto& [ending, format] : formats)
    if (has_ending(file, ending)) return format;
  return std::nullopt;
}

std::shared_ptr<arrow::io::InputStream> open_text(const InputFile& file, uint64_t offset,
                                                  TaskContext& context) {
  const auto raw = as_arrow_file(open_bytes(file, context));
  check_read(raw->Seek(static_cast<int64_t>(offset)), file);
  if (!is_compressed(file)) return raw;
  return check_read(decompress_stream(raw, compression_of(file)), file);
}

void require_unchanged(const InputFile& file) {
  const InputFile now = describe_local_file(file.local_path);
  if (now.bytes != file.bytes || now.modified_ns != file.modified_ns) refuse_changed(file);
}

InputFile describe_local_file(const std::string& name) {
  std::error_code error;
  const fs::file_status status = fs::status(name, error);
  if (error) refuse("cannot read {}: {}", quote(name), error.message());
  if (!fs::is_regular_file(status)) refuse("cannot load {}: it is not a regular file", quote(name));
  return {.name = name,
          .bytes = fs::file_size(name),
          .local_path = fs::canonical(name),
          .modified_ns = fs::last_write_time(name).time_since_epoch().count()};
}

}  // namespace sidekey
