#include "formats/columnar/block_checksums.h"

#include <algorithm>

#include "shared/codec/bytes.h"
#include "shared/codec/checksum.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

// Reads are rounded out to whole blocks.
constexpr size_t block_bytes = 8 * kibibyte;
constexpr size_t digits = 8;

std::string checksum_text(std::string_view block) {
  return fmt::format("{:0{}x}", static_cast<uint32_t>(checksum(block)), digits);
}

class CheckedFile final : public ReadableFile {
 public:
  CheckedFile(std::unique_ptr<ReadableFile> file, uint64_t checked_bytes,
              std::string_view checksums, FileLabel label)
      : file_(std::move(file)),
        size_(checked_bytes),
        checksums_(checksums),
        label_(std::move(label)) {
    if (checksums.size() != (size_ + block_bytes - 1) / block_bytes * digits)
      label_.fail_unreadable("it lacks the checksums of its blocks");
  }

  [[nodiscard]] uint64_t size() const override { return size_; }

  void read(uint64_t offset, size_t size, char* out) const override {
    if (offset + size > size_) label_.fail_unreadable("it points past its last page");
    const uint64_t start = offset / block_bytes * block_bytes;
    const uint64_t end = (offset + size + block_bytes - 1) / block_bytes * block_bytes;
    const std::string blocks = file_->read_string(start, std::min(end, size_) - start);
    for (size_t at = 0; at < blocks.size(); at += block_bytes)
      if (checksum_text(std::string_view(blocks).substr(at, block_bytes)) !=
          checksums_.substr((start + at) / block_bytes * digits, digits))
        label_.fail_unreadable("a block fails its checksum");
    put_bytes(out, std::string_view(blocks).substr(offset - start, size));
  }

 private:
  std::unique_ptr<ReadableFile> file_;
  uint64_t size_;
  std::string_view checksums_;
  FileLabel label_;
};

}  // namespace

void BlockChecksums::add(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view some = bytes.substr(0, block_bytes - open_block_.size());
    open_block_ += some;
    bytes.remove_prefix(some.size());
    if (open_block_.size() < block_bytes) return;
    text_ += checksum_text(open_block_);
    open_block_.clear();
  }
}

std::string BlockChecksums::finish() {
  return open_block_.empty() ? text_ : text_ + checksum_text(open_block_);
}

std::unique_ptr<ReadableFile> with_checked_blocks(std::unique_ptr<ReadableFile> file,
                                                  uint64_t checked_bytes,
                                                  std::string_view checksums, FileLabel label) {
  return std::make_unique<CheckedFile>(std::move(file), checked_bytes, checksums, std::move(label));
}

}  // namespace sidekey
