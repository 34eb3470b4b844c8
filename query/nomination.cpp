#include "query/nomination.h"

#include <algorithm>
#include <cmath>

#include "indexes/global/entry_decoder.h"
#include "indexes/table/shard_files.h"
#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/schema.h"
#include "shared/table/page.h"

namespace sidekey {
namespace {

// Costs are rough nanoseconds on a local disk; only their ratios matter.
constexpr double page_cost = 4000;
constexpr double covered_entry_cost = 60;
constexpr double nominated_entry_cost = 250;
constexpr double range_cost = 3000;
constexpr double parquet_cell_cost = 5;
// So few entries are cheap in any table, and estimates mean little.
constexpr double few_entries = 256;

double estimate_entries(const Index& index, const Narrowing& narrowing) {
  double entries = 0;
  for (const Segment& segment : index.data.segments) {
    if (segment.samples.empty()) continue;
    const auto in_range = [&](const std::string& sample) {
      const auto range = std::ranges::partition_point(
          narrowing.ranges, [&](const KeyRange& each) { return each.ends_before(sample); });
      return range != narrowing.ranges.end() && range->start <= sample;
    };
    // Ranges that hold no sample hold less than a sample's share; the more pinned, the less.
    const double unseen = narrowing.ranges.empty()
                              ? 0
                              : 0.25 / std::pow(8, static_cast<double>(narrowing.equal_columns));
    const double seen =
        std::max(unseen, static_cast<double>(std::ranges::count_if(segment.samples, in_range)));
    entries +=
        seen * static_cast<double>(segment.entries) / static_cast<double>(segment.samples.size());
  }
  return entries;
}

class Chooser {
 public:
  explicit Chooser(const AccessQuestion& question)
      : question_(question),
        stripes_(std::ceil(static_cast<double>(question.rows) / page_rows_max)) {
    Selection tested;
    select_columns_of(question.predicate, tested);
    tested_columns_ = std::max(1.0, static_cast<double>(tested.columns.size()));
  }

  [[nodiscard]] Narrowing narrowing(const Index& index, const Predicate& part) const {
    return narrow(index.def, part, question_.may_be_expired(index));
  }

  // `part` holds for every row that the nomination must find.
  [[nodiscard]] Nomination through(const Index& index, Narrowing narrowed, bool alone) const {
    Nomination one{.covered = alone && question_.may_cover && !question_.may_be_expired(index) &&
                              covers(index.def, question_.selection),
                   .entries = estimate_entries(index, narrowed)};
    one.cost = (static_cast<double>(narrowed.ranges.size()) * range_cost) + changed_cost(index) +
               (one.covered ? one.entries * covered_entry_cost
                            : (one.entries * nominated_entry_cost) + fetch_cost(one.entries));
    one.uses.push_back({.index = &index, .ranges = std::move(narrowed.ranges)});
    return one;
  }

  // Empty if it can: a table index only ever answers by itself.
  [[nodiscard]] std::string why_cannot_answer(const Index& index) const {
    for (const ColumnDef& column : question_.selection.columns)
      if (!std::ranges::contains(index.def.layout.columns, column))
        return fmt::format("it lacks the column {}", column.name);
    if (!question_.selection.families.empty())
      return fmt::format("the query reads more than {} columns", narrow_columns_max);
    if (!question_.may_cover)
      return "it keeps neither the order of the row keys nor the cells' times";
    return question_.may_be_expired(index) ? "cells may have expired since it was built" : "";
  }

  [[nodiscard]] Nomination from_table_index(const Index& index) const {
    const Narrowing narrowed = narrowing(index, question_.predicate);
    const auto shards =
        static_cast<double>(std::ranges::count(shards_to_read(index.def, question_.test), true));
    const double shard_share = shards / index.def.layout.shards;
    // An equal leading column has all its rows in the shards that are read.
    const bool sorted_by_shard =
        narrowed.narrows() && index.def.key[0].column.name == index.def.layout.shard_by;
    Nomination one{
        .uses = {{.index = &index}},
        .covered = true,
        .entries = estimate_entries(index, narrowed) * (sorted_by_shard ? 1 : shard_share),
        .prunes = narrowed.narrows() || shard_share < 1};
    const double rows_read = std::min(static_cast<double>(question_.rows),
                                      one.entries + (shards * table_index_group_rows));
    one.cost = changed_cost(index) +
               (rows_read * static_cast<double>(question_.selection.columns.size() + 1) *
                parquet_cell_cost);
    return one;
  }

  // One that holds a query's columns is worth using unless a scan would read less.
  [[nodiscard]] std::optional<Nomination> best_table_index() const {
    std::optional<Nomination> best;
    for (const auto& [name, index] : question_.table.indexes) {
      if (index.def.kind != IndexKind::table || index.state != IndexState::active ||
          !why_cannot_answer(index).empty() || question_.scan_share < 1 ||
          question_.changed_rows(index) > std::max<uint64_t>(few_entries, question_.rows / 4))
        continue;
      Nomination one = from_table_index(index);
      if ((one.prunes || (!question_.scan_prunes && !question_.selection.columns.empty())) &&
          (!best || one.cost < best->cost))
        best = std::move(one);
    }
    return best;
  }

  [[nodiscard]] std::optional<Nomination> best_for(const Predicate& part, bool whole) const {
    std::optional<Nomination> best;
    const auto consider = [&](std::optional<Nomination> other) {
      if (other && (!best || other->cost < best->cost)) best = std::move(other);
    };
    for (const auto& [name, index] : question_.table.indexes) {
      if (index.def.kind != IndexKind::global || index.state != IndexState::active) continue;
      if (Narrowing narrowed = narrowing(index, part); narrowed.narrows())
        consider(through(index, std::move(narrowed), whole));
    }
    if (part.kind == Predicate::Kind::any && !best) return union_for(part);
    // A leaf alone cannot beat the whole condition on the same index, but an OR can use several.
    for (const Predicate& child : part.children)
      if (part.kind == Predicate::Kind::all && !child.is_leaf()) consider(best_for(child, false));
    return best;
  }

  [[nodiscard]] double scan_cost(double matches) const {
    return (question_.scan_share * stripes_ * tested_columns_ * page_cost) +
           (question_.scan_share * fetch_cost(matches));
  }

  [[nodiscard]] bool beats_scan(const Nomination& nomination) const {
    const bool small =
        nomination.entries <= few_entries &&
        std::ranges::all_of(nomination.uses, [&](const IndexUse& use) {
          return static_cast<double>(question_.changed_rows(*use.index)) <= few_entries;
        });
    return (small && question_.scan_share == 1) || nomination.cost < scan_cost(nomination.entries);
  }

 private:
  [[nodiscard]] std::optional<Nomination> union_for(const Predicate& any) const {
    Nomination all;
    for (const Predicate& child : any.children) {
      auto one = best_for(child, false);
      if (!one) return std::nullopt;
      all.uses.append_range(one->uses);
      all.entries += one->entries;
      all.cost += one->cost;
    }
    return all;
  }

  [[nodiscard]] double fetch_cost(double rows) const {
    return std::min(rows, stripes_) * static_cast<double>(question_.selection.columns.size() + 1) *
           page_cost;
  }

  [[nodiscard]] double changed_cost(const Index& index) const {
    const auto rows = static_cast<double>(question_.changed_rows(index));
    if (!needs_a_cell(question_.predicate)) return (rows * nominated_entry_cost) + fetch_cost(rows);
    return rows / page_rows_max * tested_columns_ * page_cost;
  }

  const AccessQuestion& question_;
  double stripes_;
  double tested_columns_;
};

std::string about_entries(double entries) {
  const double whole = std::ceil(entries);
  return fmt::format("about {:.0f} {}", whole, whole == 1 ? "entry" : "entries");
}

std::string reason_for_use(const AccessQuestion& question, const Nomination& chosen,
                           const Index& index) {
  std::string reason = about_entries(chosen.entries) + ", ";
  reason += chosen.covered ? "which cover the query" : "whose rows are fetched from the table";
  if (index.def.kind == IndexKind::table)
    reason += fmt::format(", in {} of {} shards",
                          std::ranges::count(shards_to_read(index.def, question.test), true),
                          index.def.layout.shards);
  if (std::ranges::any_of(chosen.uses, [&](const IndexUse& use) { return use.index != &index; }))
    reason += "; it serves one side of an OR";
  if (question.may_be_expired(index)) reason += "; cells may have expired since it was built";
  if (const uint64_t changed = question.changed_rows(index); changed > 0)
    reason += fmt::format("; {} changed rows are checked too", changed);
  return reason;
}

std::string reason_against(const AccessQuestion& question, const Chooser& chooser,
                           const Nomination& chosen, const Index& index) {
  const std::string other = chosen.uses.empty() ? "a scan" : chosen.uses[0].index->def.name;
  if (index.def.kind == IndexKind::table) {
    const std::string why = chooser.why_cannot_answer(index);
    return why.empty() ? "it would cost more than " + other : why;
  }
  Narrowing narrowed = chooser.narrowing(index, question.predicate);
  if (!narrowed.narrows()) {
    Selection tested;
    select_columns_of(question.predicate, tested);
    const ColumnDef& leading = index.def.key[0].column;
    if (!std::ranges::contains(tested.columns, leading))
      return fmt::format("the condition does not test its leading column, {}", leading.name);
    return fmt::format(
        "the condition does not bound its leading column, {}, for every matching row in the way "
        "that the index orders it",
        leading.name);
  }
  const Nomination own = chooser.through(index, std::move(narrowed), true);
  return fmt::format("{}{} would cost more than {}", about_entries(own.entries),
                     own.covered ? "" : ", with their rows to fetch,", other);
}

}  // namespace

Nomination choose_access(const AccessQuestion& question) {
  const Chooser chooser(question);
  auto best = chooser.best_for(question.predicate, true);
  if (best && !chooser.beats_scan(*best)) best.reset();
  if (auto tabular = chooser.best_table_index(); tabular && (!best || tabular->cost < best->cost))
    best = std::move(tabular);
  return best ? std::move(*best) : Nomination();
}

Nomination force_index(const AccessQuestion& question, const Index& index) {
  const Chooser chooser(question);
  if (index.def.kind == IndexKind::table) {
    if (const std::string why = chooser.why_cannot_answer(index); !why.empty())
      refuse("index {} cannot be used: {}", quote(index.def.name), why);
    return chooser.from_table_index(index);
  }
  return chooser.through(index, chooser.narrowing(index, question.predicate), true);
}

std::vector<PlanNote> explain_access(const AccessQuestion& question, const Nomination& chosen,
                                     std::string_view order) {
  const Chooser chooser(question);
  std::vector<PlanNote> notes;
  for (const auto& [name, index] : question.table.indexes) {
    if (is_zoned(index.def.kind)) continue;
    PlanNote& note =
        notes.emplace_back(name, std::ranges::contains(chosen.uses, &index, &IndexUse::index));
    if (note.used)
      note.reason = reason_for_use(question, chosen, index);
    else if (index.state != IndexState::active)
      note.reason = fmt::format("it is {}", state_name(index.state));
    else
      note.reason =
          order.empty() ? reason_against(question, chooser, chosen, index) : std::string(order);
  }
  return notes;
}

}  // namespace sidekey
