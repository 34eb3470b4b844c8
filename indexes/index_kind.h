// An index kind knows what its files hold, and what they can tell a query.
//
// Kinds come in two families, each with an interface of its own: those that sort an entry for each
// row (entries/entry_kind.h), and those that summarise zones of rows (zones/zone_kind.h). Building,
// verifying and planning differ between the families, and are shared within each.
#pragma once

#include "shared/store/file_cache.h"

namespace sidekey {

class EntryKind;
class ZoneKind;

// What listings say of a definition.
struct IndexOutline {
  std::vector<ColumnDef> columns;  // That the user named it by.
  std::string columns_text;        // As `show` prints them.
  std::vector<ColumnDef> sort_by;
  std::string_view origin;
};

class IndexKind {
 public:
  virtual ~IndexKind() = default;

  // Exactly one of the two is not null.
  [[nodiscard]] virtual const EntryKind* as_entries() const { return nullptr; }
  [[nodiscard]] virtual const ZoneKind* as_zones() const { return nullptr; }

  // Completes a definition whose columns have just been given their types, or refuses those types.
  virtual void fit_to_types(IndexDef& /*index*/) const {}
  // Whether a row may not fit such an index, so that writes must be checked against it.
  [[nodiscard]] virtual bool may_refuse_rows() const { return false; }
  // Whether one job can build or update several such indexes.
  [[nodiscard]] virtual bool shares_jobs() const { return false; }
  // How many of a table's rows may change before an update is worth its cost, if that is more than
  // for any index.
  [[nodiscard]] virtual uint64_t changed_rows_tolerated(uint64_t /*rows*/) const { return 0; }

  // Whether workers should be told of the index, so that they can preload() it.
  [[nodiscard]] virtual bool is_preloaded() const { return false; }
  // Brings the index into the cache, as far as there is room. Returns whether all of it fitted.
  virtual bool preload(FileCache& /*files*/, const Index& /*index*/) const { return true; }

  [[nodiscard]] virtual IndexOutline outline(const Schema& schema, const IndexDef& index) const;
  // The rows in each of the index's partitions, whatever those are to this kind.
  [[nodiscard]] virtual std::vector<uint64_t> partition_sizes(const Index& index) const = 0;
};

struct NamedIndexKind {
  std::string_view name;
  const IndexKind* kind;
};

std::span<const NamedIndexKind> index_kinds();
// Refuses a name that is not among them.
const IndexKind& index_kind(std::string_view name);
inline const IndexKind& kind_of(const IndexDef& index) { return index_kind(index.kind); }

inline bool wants_preloading(const Index& index) {
  return index.state == IndexState::active && kind_of(index.def).is_preloaded();
}

// Whether rows must fit the index before they are written.
inline bool guards_writes(const Index& index) {
  return is_kept_up(index) && kind_of(index.def).may_refuse_rows();
}

}  // namespace sidekey
