// Avro's container file, in which Iceberg keeps its manifests.
//
// Time and memory are bounded by the file's decompressed size, whatever its schema and its counts
// claim.
#pragma once

#include <functional>
#include <map>

#include "formats/avro/avro_schema.h"
#include "formats/text/json_view.h"

namespace sidekey {

class AvroFile {
 public:
  // `bytes` must outlive it.
  explicit AvroFile(std::string_view bytes);

  // What the writer noted in the header under that key. Empty if it noted nothing.
  [[nodiscard]] std::string_view note(std::string_view key) const;

  // A record or a map becomes an object, and bytes become a string. Logical types are left as the
  // numbers or bytes that hold them.
  void for_each_record(const std::function<void(const JsonView&)>& visit) const;

 private:
  std::map<std::string_view, std::string_view> notes_;
  std::vector<AvroType> types_;
  std::string_view sync_mark_;
  std::string_view blocks_;
};

}  // namespace sidekey
