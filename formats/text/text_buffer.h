#pragma once

#include <arrow/io/type_fwd.h>

#include "formats/input/file_shape.h"
#include "formats/text/text_decoder.h"

namespace sidekey {

// Whether a reader can start at any byte of the file.
bool is_divisible(const FileTask& file);

// A window onto a text file, decompressed and in UTF-8, that counts its lines.
class TextBuffer {
 public:
  TextBuffer(const FileTask& file, uint64_t offset, uint64_t lines_before);

  // Padded as csv_splitter.h asks. It lasts until the next fill.
  [[nodiscard]] std::string_view unread() const {
    return {bytes_.data() + consumed_, size_ - consumed_};
  }
  // Whether unread() is all that is left.
  [[nodiscard]] bool ended() const { return ended_; }
  [[nodiscard]] uint64_t offset() const { return offset_; }
  [[nodiscard]] uint64_t lines() const { return lines_; }

  void consume(size_t size, size_t lines) {
    consumed_ += size;
    offset_ += size;
    lines_ += lines;
  }
  // Reads more. Refuses the next line if what is unread is already past the limit for a row.
  void fill();
  // Without its line end; nothing at the end of the file.
  std::optional<std::string_view> take_line();

  // Refuses `text`, which starts on that line, unless it is in the request's encoding.
  void require_text(std::string_view text, uint64_t line) const;

 private:
  void make_room(size_t size);

  const FileTask& file_;
  std::shared_ptr<arrow::io::InputStream> stream_;
  std::optional<TextDecoder> decoder_;
  std::string bytes_;
  size_t size_ = 0;
  size_t consumed_ = 0;
  bool ended_ = false;
  uint64_t offset_ = 0;
  uint64_t lines_;
};

}  // namespace sidekey
