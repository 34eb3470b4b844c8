#pragma once

#include "query/plan.h"
#include "shared/store/file_cache.h"
#include "shared/table/column.h"

namespace sidekey {

// The rows of a key range that may match a plan which uses indexes: those that the indexes find,
// and those changed since that may have come to match. An old entry can only add a row that the
// predicate will then refuse, so none needs to be told from a current one here.
class Nominees {
 public:
  enum class Scope : uint8_t {
    all,
    changed,              // The index's entries have answered for the rest.
    changed_and_unfound,  // And none of them was of a changed row, so they need not be read again.
  };

  Nominees(FileCache& files, const QueryPlan& plan, KeyRange range, Scope scope);
  Nominees(const Nominees&) = delete;
  Nominees& operator=(const Nominees&) = delete;

  // Ascending, each once.
  [[nodiscard]] std::span<const std::string_view> keys() const { return keys_; }
  // What the keys are complete for. It ends early where they would not fit in memory.
  [[nodiscard]] const KeyRange& range() const { return range_; }

 private:
  void add(std::string_view key);
  void sort();
  void add_found(FileCache& files, const IndexUse& use);
  void add_changed(FileCache& files, const QueryPlan& plan, const TableView& changed,
                   const Predicate& wanted);

  KeyRange range_;
  Column gathered_;
  std::vector<std::string_view> keys_;
};

}  // namespace sidekey
