// A zone index says which zones of a table may hold a column's values. A zone is a key range: a
// stripe's, or a partition's. The index is cut into parts, each an SST file for a run of zones.
#pragma once

#include <functional>
#include <memory>

#include "shared/model/value_set.h"
#include "shared/table/table_reader.h"

namespace sidekey {}  // namespace sidekey

namespace roaring {
class Roaring;
}  // namespace roaring

namespace sidekey {

class ZonePart;

// Keys must ascend, and stay below four bytes of 0xFF.
using EntrySink = std::function<void(std::string_view key, std::string_view value)>;

// Makes the entries of one part. Equal rows in equal zones give equal entries.
class ZoneWriter {
 public:
  virtual ~ZoneWriter() = default;

  virtual void add(const Column& column, Rows rows) = 0;
  virtual void end_zone() = 0;
  // Returns the number that ZonePart::blocks() will give.
  virtual uint32_t finish() { return 0; }
};

struct ZoneMatch {
  uint32_t zone = 0;                             // Its position in the part.
  std::shared_ptr<const roaring::Roaring> rows;  // Positions in the zone. Null for any row.
};

// Gives, in order, every zone of a part that may hold one of some values.
using ZoneSearch = std::function<std::vector<ZoneMatch>(ZonePart&)>;

class ZoneKind {
 public:
  virtual ~ZoneKind() = default;

  [[nodiscard]] virtual std::unique_ptr<ZoneWriter> writer(const IndexDef& index,
                                                           EntrySink sink) const = 0;
  // Empty if this kind cannot tell zones apart by such values.
  [[nodiscard]] virtual ZoneSearch search(const IndexDef& index, const ValueSet& values) const = 0;
  // Brings into the cache what a search would.
  virtual void preload(ZonePart& part) const = 0;
};

// REQUIRES: is_zoned(kind).
const ZoneKind& zone_kind(IndexKind kind);

}  // namespace sidekey
