#include "formats/text/text_decoder.h"

#include <iconv.h>

#include <cerrno>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace sidekey {

TextDecoder::TextDecoder(const std::string& encoding)
    : encoding_(encoding), converter_(iconv_open("UTF-8", encoding.c_str())) {
  if (reinterpret_cast<intptr_t>(converter_) == -1)
    fail(
        ErrorKind::usage,
        SETTING(
            "encoding") " takes a name such as windows-1252, utf-16 or shift_jis, and {} is "
                        "unknown",
        quote(encoding));
}

TextDecoder::~TextDecoder() { iconv_close(converter_); }

std::string TextDecoder::convert(std::string_view bytes, bool last, std::string_view file) {
  constexpr size_t growth_max = 4;
  pending_ += bytes;
  std::string text(growth_max * (pending_.size() + 1), '\0');
  char* in = pending_.data();
  size_t in_left = pending_.size();
  char* out = text.data();
  size_t out_left = text.size();
  iconv(converter_, &in, &in_left, &out, &out_left);
  const bool is_wrong = in_left > 0 && (last || errno != EINVAL);
  converted_ += pending_.size() - in_left;
  if (is_wrong)
    refuse("{} is not {} text from byte {} on; name its encoding with " SETTING("encoding"),
           quote(file), printable(encoding_), converted_ + 1);
  // Some encodings hold a letter back, in case an accent follows.
  if (last) iconv(converter_, nullptr, nullptr, &out, &out_left);
  pending_.erase(0, pending_.size() - in_left);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace sidekey
