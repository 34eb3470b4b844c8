#include "indexes/access.h"

#include <cmath>

namespace sidekey {
namespace {

double stripes_of(const AccessQuestion& question) {
  return std::ceil(static_cast<double>(question.rows) / page_rows_max);
}

double tested_page_cost(const AccessQuestion& question) {
  return std::max(1.0, static_cast<double>(question.tested.columns.size())) * page_cost;
}

}  // namespace

double AccessQuestion::fetch_cost(double fetched_rows) const {
  return std::min(fetched_rows, stripes_of(*this)) *
         static_cast<double>(selection.columns.size() + 1) * page_cost;
}

double AccessQuestion::changed_cost(const Index& index) const {
  if (const UnseenFiles unseen = unseen_files(index); unseen.bytes > 0)
    return scan_cost(0) * static_cast<double>(unseen.bytes) /
           static_cast<double>(unseen.listed_bytes);
  const auto changed = static_cast<double>(changed_rows(index));
  if (!needs_a_cell(predicate)) return (changed * nominated_entry_cost) + fetch_cost(changed);
  return changed / page_rows_max * tested_page_cost(*this);
}

double AccessQuestion::scan_cost(double matches) const {
  return scan_share * ((stripes_of(*this) * tested_page_cost(*this)) + fetch_cost(matches));
}

std::string about_entries(double entries) {
  const double whole = std::ceil(entries);
  return fmt::format("about {:.0f} {}", whole, whole == 1 ? "entry" : "entries");
}

std::string describe_changed_rows(const AccessQuestion& question, const Index& index) {
  if (const UnseenFiles unseen = question.unseen_files(index); unseen.files > 0)
    return fmt::format("; it lacks {} of {} files, which {} scanned", unseen.files,
                       unseen.listed_files, unseen.files == 1 ? "is" : "are");
  const uint64_t changed = question.changed_rows(index);
  if (changed == 0) return {};
  return fmt::format("; {} changed {} checked too", changed, changed == 1 ? "row is" : "rows are");
}

}  // namespace sidekey
