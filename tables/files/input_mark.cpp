#include "tables/files/input_mark.h"

#include "shared/codec/bytes.h"
#include "shared/codec/checksum.h"
#include "shared/source/steady_listing.h"
#include "tables/files/spark_stream.h"

namespace sidekey {

std::string input_mark(Sources& sources, const std::string& uri) {
  const auto counts = [](std::string_view path) {
    const std::string_view name = last_step(path);
    return !is_hidden_name(name) || name == spark_stream_log;
  };
  std::string listing;
  for (const OutsideFile& file : sources.list(uri, counts).value_or(std::vector<OutsideFile>())) {
    if (file.uri != uri && !counts(file.uri)) continue;
    append_sized(listing, file.uri);
    append_sized(listing, file.identity);
  }
  return std::to_string(checksum(listing));
}

}  // namespace sidekey
