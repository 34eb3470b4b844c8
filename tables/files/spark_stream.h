// The folder that Spark's Structured Streaming writes to. Tasks that failed or were repeated leave
// files there, so only those count that its log names.
#pragma once

#include <map>

#include "shared/source/sources.h"

namespace sidekey {

constexpr std::string_view spark_stream_log = "_spark_metadata";

class SparkStream {
 public:
  // Reads the log of the folder at `uri`. Refuses one that has a gap, or that it cannot read.
  SparkStream(Sources& sources, const std::string& uri);

  // `path` is below the folder, and starts with a slash.
  [[nodiscard]] bool has_committed(std::string_view path) const;

 private:
  void add_batch(const OutsideFile& batch, std::string_view text);

  // The log has full paths, and the folder may have moved since. They are kept by their last step.
  std::multimap<std::string, std::string, std::less<>> paths_;
};

}  // namespace sidekey
