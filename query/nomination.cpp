#include "query/nomination.h"

#include <algorithm>
#include <cmath>

#include "indexes/global/entry_decoder.h"
#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/table/page.h"

namespace sidekey {
namespace {

// Costs are rough nanoseconds on a local disk; only their ratios matter.
constexpr double page_cost = 4000;
constexpr double covered_entry_cost = 60;
constexpr double nominated_entry_cost = 250;
constexpr double range_cost = 3000;
// So few entries are cheap in any table, and estimates mean little.
constexpr double few_entries = 256;

double stripes_of(const TableView& view) {
  return std::ceil(static_cast<double>(view.stored_rows()) / page_rows_max);
}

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
      : question_(question), stripes_(stripes_of(question.view)) {
    Selection tested;
    select_columns_of(question.predicate, tested);
    tested_columns_ = std::max(1.0, static_cast<double>(tested.columns.size()));
  }

  [[nodiscard]] bool may_be_expired(const Index& index) const {
    return question_.view.may_have_expired_since(index.data.time_ms);
  }

  [[nodiscard]] Narrowing narrowing(const Index& index, const Predicate& part) const {
    return narrow(index.def, part, may_be_expired(index));
  }

  // `part` holds for every row that the nomination must find.
  [[nodiscard]] Nomination through(const Index& index, Narrowing narrowed, bool alone) const {
    Nomination one{.covered = alone && question_.may_cover && !may_be_expired(index) &&
                              covers(index.def, question_.selection),
                   .entries = estimate_entries(index, narrowed)};
    one.cost = (static_cast<double>(narrowed.ranges.size()) * range_cost) + changed_cost(index) +
               (one.covered ? one.entries * covered_entry_cost
                            : (one.entries * nominated_entry_cost) + fetch_cost(one.entries));
    one.uses.push_back({.index = &index,
                        .ranges = std::move(narrowed.ranges),
                        .may_be_expired = may_be_expired(index)});
    return one;
  }

  [[nodiscard]] std::optional<Nomination> best_for(const Predicate& part, bool whole) const {
    std::optional<Nomination> best;
    const auto consider = [&](std::optional<Nomination> other) {
      if (other && (!best || other->cost < best->cost)) best = std::move(other);
    };
    for (const auto& [name, index] : question_.table.indexes) {
      if (index.state != IndexState::active) continue;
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
    const bool small = nomination.entries <= few_entries &&
                       std::ranges::all_of(nomination.uses, [&](const IndexUse& use) {
                         return static_cast<double>(changed_rows(*use.index)) <= few_entries;
                       });
    return (small && question_.scan_share == 1) || nomination.cost < scan_cost(nomination.entries);
  }

  [[nodiscard]] uint64_t changed_rows(const Index& index) const {
    return question_.view.after(index.data.version()).stored_rows();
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
    const auto rows = static_cast<double>(changed_rows(index));
    if (!needs_a_cell(question_.predicate)) return (rows * nominated_entry_cost) + fetch_cost(rows);
    return rows / page_rows_max * tested_columns_ * page_cost;
  }

  const AccessQuestion& question_;
  double stripes_;
  double tested_columns_;
};

std::string reason_for_use(const Chooser& chooser, const Nomination& chosen, const Index& index) {
  std::string reason = fmt::format("about {:.0f} entries, ", std::ceil(chosen.entries));
  reason += chosen.covered ? "which cover the query" : "whose rows are fetched from the table";
  if (std::ranges::any_of(chosen.uses, [&](const IndexUse& use) { return use.index != &index; }))
    reason += "; it serves one side of an OR";
  if (chooser.may_be_expired(index)) reason += "; cells may have expired since it was built";
  if (const uint64_t changed = chooser.changed_rows(index); changed > 0)
    reason += fmt::format("; {} changed rows are checked too", changed);
  return reason;
}

std::string reason_against(const AccessQuestion& question, const Chooser& chooser,
                           const Nomination& chosen, const Index& index) {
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
  return fmt::format("about {:.0f} entries{} would cost more than {}", std::ceil(own.entries),
                     own.covered ? "" : ", with their rows to fetch,",
                     chosen.uses.empty() ? "a scan" : chosen.uses[0].index->def.name);
}

}  // namespace

Nomination choose_access(const AccessQuestion& question) {
  const Chooser chooser(question);
  auto best = chooser.best_for(question.predicate, true);
  return best && chooser.beats_scan(*best) ? std::move(*best) : Nomination();
}

Nomination force_index(const AccessQuestion& question, const Index& index) {
  if (index.state != IndexState::active)
    refuse("index {} is {}, so it cannot be used", quote(index.def.name), state_name(index.state));
  const Chooser chooser(question);
  return chooser.through(index, chooser.narrowing(index, question.predicate), true);
}

std::vector<PlanNote> explain_access(const AccessQuestion& question, const Nomination& chosen,
                                     std::string_view order) {
  const Chooser chooser(question);
  std::vector<PlanNote> notes;
  for (const auto& [name, index] : question.table.indexes) {
    PlanNote& note =
        notes.emplace_back(name, std::ranges::contains(chosen.uses, &index, &IndexUse::index));
    if (note.used)
      note.reason = reason_for_use(chooser, chosen, index);
    else if (index.state != IndexState::active)
      note.reason = fmt::format("it is {}", state_name(index.state));
    else
      note.reason = order.empty() ? reason_against(question, chooser, chosen, index)
                                  : fmt::format("{} was given", order);
  }
  notes.push_back(
      {.path = "(scan)",
       .used = chosen.uses.empty(),
       .reason = fmt::format(
           "about {:.0f} rows",
           std::ceil(question.scan_share * static_cast<double>(question.view.stored_rows())))});
  std::ranges::stable_partition(notes, &PlanNote::used);
  return notes;
}

}  // namespace sidekey
