#include "query/nominees.h"

#include <algorithm>

#include "indexes/global/entry_cursor.h"
#include "indexes/global/entry_decoder.h"
#include "query/filter.h"
#include "shared/model/limits.h"
#include "shared/table/layer_keys.h"

namespace sidekey {
namespace {

constexpr size_t gathered_bytes_max = 32 * mebibyte;
constexpr size_t bytes_beside_a_key = sizeof(int64_t) + sizeof(std::string_view);

void collect_leaves(const Predicate& predicate, std::vector<Predicate>& leaves) {
  if (predicate.is_leaf()) leaves.push_back(predicate);
  for (const Predicate& child : predicate.children) collect_leaves(child, leaves);
}

// Holds for a layer's own cells wherever they may have made the predicate true. With no NOT in it,
// a predicate turns true only when one of its leaves does. A new row, a delete and an expiry can
// all make IS NULL true, so then every changed row counts.
Predicate may_have_come_to_match(const Predicate& predicate) {
  if (!needs_a_cell(predicate)) return {};
  std::vector<Predicate> leaves;
  collect_leaves(predicate, leaves);
  std::map<std::string, Predicate> by_column;
  for (Predicate& leaf : leaves) {
    Predicate& same = by_column.try_emplace(leaf.column.name, Predicate::Kind::any).first->second;
    same.children.push_back(std::move(leaf));
  }
  Predicate any{.kind = Predicate::Kind::any};
  for (auto& [name, same] : by_column) any.children.push_back(std::move(same));
  return any;
}

}  // namespace

Nominees::Nominees(FileCache& files, const QueryPlan& plan, KeyRange range, Scope scope)
    : range_(std::move(range)) {
  uint64_t oldest_version = std::numeric_limits<uint64_t>::max();
  for (const Index* index : plan.indexes())
    oldest_version = std::min(oldest_version, index->data.version());
  // A table index has no cheap way to find its rows again, so every changed row stands in for them.
  bool all_changed = false;
  for (const IndexUse& use : plan.access.uses) {
    if (scope == Scope::changed_and_unfound) break;
    all_changed = use.index->def.kind == IndexKind::table;
    if (!all_changed) add_found(files, use);
  }
  const TableView changed = plan.view.after(oldest_version);
  if (!changed.layers.empty())
    add_changed(files, plan, changed,
                all_changed ? Predicate() : may_have_come_to_match(plan.predicate));
  sort();
  if (scope != Scope::changed) return;
  LayerKeys layers(files, changed);
  std::erase_if(
      keys_, [&](std::string_view key) { return layers.last_touched(oldest_version, key) == 0; });
}

void Nominees::sort() {
  keys_.resize(gathered_.size());
  for (size_t i = 0; i < keys_.size(); ++i) keys_[i] = gathered_.text(i);
  std::ranges::sort(keys_);
  keys_.erase(std::ranges::unique(keys_).begin(), keys_.end());
}

void Nominees::add(std::string_view key) {
  if (key < range_.start || range_.ends_before(key)) return;
  gathered_.push(Cell::of(key));
  if (gathered_.bytes.size() + (gathered_.size() * bytes_beside_a_key) < gathered_bytes_max) return;
  sort();
  const size_t kept_count = (keys_.size() + 1) / 2;
  if (kept_count < keys_.size()) range_.end = keys_[kept_count];
  Column kept;
  for (const std::string_view each : std::span(keys_).first(kept_count)) kept.push(Cell::of(each));
  gathered_ = std::move(kept);
}

void Nominees::add_found(FileCache& files, const IndexUse& use) {
  for (const Segment& segment : use.index->data.segments) {
    EntryCursor entries(files, segment.files);
    for (const KeyRange& range : use.ranges)
      for (bool more = entries.seek(range); more; more = entries.next())
        add(row_key_of(use.index->def, entries.key()));
  }
}

void Nominees::add_changed(FileCache& files, const QueryPlan& plan, const TableView& changed,
                           const Predicate& wanted) {
  Filter filter(wanted, plan.selection);
  uint64_t stripes_read = 0;
  for (const Layer& layer : changed.layers) {
    LayerCursor cursor(files, layer, plan.selection, stripes_read);
    for (cursor.seek(range_.start);
         !cursor.done() && !range_.ends_before(cursor.stripe().first_key); cursor.next_stripe()) {
      if (filter.tests_row_key()) cursor.keys();
      for (const size_t position : filter.columns()) cursor.column(position);
      const std::vector<uint8_t>& matches = filter.matches(cursor.batch(), cursor.stripe().rows);
      for (size_t row = 0; row < matches.size(); ++row)
        if (matches[row] != 0) add(cursor.keys().text(row));
    }
  }
}

}  // namespace sidekey
