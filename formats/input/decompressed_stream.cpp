#include "formats/input/decompressed_stream.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>

#include <span>
#include <vector>

#include "shared/model/limits.h"

namespace sidekey {
namespace {

class DecompressedStream final : public arrow::io::InputStream {
 public:
  DecompressedStream(std::shared_ptr<arrow::io::InputStream> raw,
                     std::shared_ptr<arrow::util::Decompressor> decompressor)
      : raw_(std::move(raw)), decompressor_(std::move(decompressor)), buffer_(256 * kibibyte) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }
  [[nodiscard]] arrow::Result<int64_t> Tell() const override { return position_; }

  arrow::Result<int64_t> Read(int64_t size, void* out) override {
    int64_t filled = 0;
    while (filled < size) {
      if (unread_.empty()) {
        ARROW_ASSIGN_OR_RAISE(const int64_t got, raw_->Read(std::ssize(buffer_), buffer_.data()));
        unread_ = std::span(buffer_).first(got);
      }
      if (unread_.empty() && between_streams_) break;
      ARROW_ASSIGN_OR_RAISE(const auto step, decompressor_->Decompress(
                                                 std::ssize(unread_), unread_.data(), size - filled,
                                                 static_cast<uint8_t*>(out) + filled));
      unread_ = unread_.subspan(step.bytes_read);
      filled += step.bytes_written;
      between_streams_ = decompressor_->IsFinished();
      if (between_streams_)
        ARROW_RETURN_NOT_OK(decompressor_->Reset());
      else if (step.bytes_read == 0 && step.bytes_written == 0)
        return arrow::Status::IOError("Truncated compressed stream");
    }
    position_ += filled;
    return filled;
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    std::string bytes(size, '\0');
    ARROW_ASSIGN_OR_RAISE(size, Read(size, bytes.data()));
    bytes.resize(size);
    return arrow::Buffer::FromString(std::move(bytes));
  }

 private:
  std::shared_ptr<arrow::io::InputStream> raw_;
  std::shared_ptr<arrow::util::Decompressor> decompressor_;
  std::vector<uint8_t> buffer_;
  std::span<const uint8_t> unread_;
  bool between_streams_ = true;
  int64_t position_ = 0;
};

}  // namespace

arrow::Result<std::shared_ptr<arrow::io::InputStream>> decompress_stream(
    std::shared_ptr<arrow::io::InputStream> raw, arrow::Compression::type compression) {
  ARROW_ASSIGN_OR_RAISE(const auto codec, arrow::util::Codec::Create(compression));
  ARROW_ASSIGN_OR_RAISE(auto decompressor, codec->MakeDecompressor());
  return std::make_shared<DecompressedStream>(std::move(raw), std::move(decompressor));
}

}  // namespace sidekey
