#include "jobs/load/input_file.h"

#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>

#include <filesystem>

#include "shared/base/text.h"
#include "shared/codec/bytes.h"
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
class UploadedFile final : public arrow::io::RandomAccessFile {
 public:
  UploadedFile(const InputFile& file, Store& store) : file_(file), store_(store) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }
  [[nodiscard]] arrow::Result<int64_t> Tell() const override {
    return static_cast<int64_t>(position_);
  }
  arrow::Result<int64_t> GetSize() override { return static_cast<int64_t>(file_.bytes); }
  arrow::Status Seek(int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }

  arrow::Result<int64_t> Read(int64_t size, void* out) override {
    int64_t done = 0;
    while (done < size && position_ < file_.bytes) {
      if (position_ < part_start_ || position_ >= part_start_ + part_.size()) read_part();
      const std::string_view bytes =
          std::string_view(part_).substr(position_ - part_start_, size - done);
      put_bytes(static_cast<char*>(out) + done, bytes);
      done += std::ssize(bytes);
      position_ += bytes.size();
    }
    return done;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    std::string bytes(std::min<uint64_t>(size, file_.bytes), '\0');
    bytes.resize(*Read(std::ssize(bytes), bytes.data()));
    return arrow::Buffer::FromString(std::move(bytes));
  }

 private:
  void read_part() {
    part_start_ = 0;
    for (const DataFile& part : file_.parts) {
      if (position_ < part_start_ + part.bytes) {
        part_ = open_data_file(store_, part)->read_string(0, part.bytes);
        if (checksum(part_) != part.checksum) fail_damaged(part.name, "its checksum has changed");
        return;
      }
      part_start_ += part.bytes;
    }
    refuse("the upload of {} is shorter than the file", quote(file_.name));
  }

  const InputFile& file_;
  Store& store_;
  uint64_t position_ = 0;
  uint64_t part_start_ = 0;
  std::string part_;
};

}  // namespace

bool is_compressed(const InputFile& file) {
  return compression_of(file) != arrow::Compression::UNCOMPRESSED;
}

bool has_ending(const InputFile& file, std::string_view ending) {
  const fs::path name(file.name);
  return equal_ignoring_case((is_compressed(file) ? name.stem() : name).extension().string(),
                             ending);
}

void check_read(const arrow::Status& status, const InputFile& file) {
  if (!status.ok()) refuse("cannot read {}: {}", quote(file.name), printable(status.message()));
}

std::shared_ptr<arrow::io::RandomAccessFile> open_input(const InputFile& file,
                                                        TaskContext& context) {
  if (file.local_path.empty()) return std::make_shared<UploadedFile>(file, context.store());
  context.sources().list(file.local_path);
  auto opened =
      check_read(arrow::io::ReadableFile::Open(file.local_path, arrow::system_memory_pool()), file);
  require_unchanged(file);
  return opened;
}

std::shared_ptr<arrow::io::InputStream> open_text(const InputFile& file, uint64_t offset,
                                                  TaskContext& context) {
  const auto raw = open_input(file, context);
  check_read(raw->Seek(static_cast<int64_t>(offset)), file);
  if (!is_compressed(file)) return raw;
  const auto codec = check_read(arrow::util::Codec::Create(compression_of(file)), file);
  return check_read(
      arrow::io::CompressedInputStream::Make(codec.get(), raw, arrow::system_memory_pool()), file);
}

void require_unchanged(const InputFile& file) {
  const InputFile now = describe_local_file(file.local_path);
  if (now.bytes != file.bytes || now.modified_ns != file.modified_ns)
    refuse("{} changed while it was being loaded; load it again", quote(file.name));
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
