// The two phases in which a job reads a table of either kind: one that cuts it into key ranges, and
// one with a task for each range.
#pragma once

#include "jobs/scan/file_survey.h"
#include "shared/attached/file_listing.h"
#include "shared/table/table_reader.h"

namespace sidekey {

// It points into what it was made from, which is usually a job's spec.
struct TableSource {
  TableView view;
  const std::vector<ColumnDef>& row_key;
  const std::optional<Attachment>& attached;
};

// Its one task's params are a TableSplit that says how many ranges to make.
Phase plan_survey(uint32_t slots);

Phase plan_split(const TableSource& source, uint64_t range_rows_min, uint32_t slots);
TaskResult run_split(const Assignment& assignment, const TableSource& source, TaskContext& context,
                     const SurveyScope& scope = {});

// A task for each range of a Survey. The phase's params are the listing that it wrote, if any.
// `last` says that little or no work follows it.
Phase plan_surveyed_ranges(std::string name, const Phase& survey, bool last = false);
Phase plan_last_ranges(std::string name, const TableSource& source, const Phase& split);

// Throws if the survey was run again, and so took another listing than the ranges read.
std::optional<DataFile> listing_read(const Phase& survey, const Phase& ranges);

// Reads one task's range.
class RangeScanner {
 public:
  // Is told of each stripe before its rows come. The file is null in a table that is not attached.
  using StripeVisitor = std::function<void(const OutsideFile*)>;

  // An attached table's listing is the phase's, unless another is given.
  RangeScanner(const TableSource& source, const Assignment& assignment, TaskContext& context,
               std::optional<DataFile> listing = {});

  // Tells the context of its progress, and returns the stored rows that it went through.
  uint64_t scan(const KeyRange& range, const Selection& selection, const BatchVisitor& visit,
                const StripeVisitor& at_stripe = {});

  // For a range that has been read before.
  void leave_rows_uncounted() { counts_rows_ = false; }

  // The positions of the files that changed under it. `visit` may have had some of their rows.
  [[nodiscard]] const std::vector<uint32_t>& changed_files() const { return changed_files_; }
  // A key that `visit` was given, as users write it.
  [[nodiscard]] std::string describe_row(std::string_view key) const;

 private:
  uint64_t scan_files(const Attachment& table, const KeyRange& range, const Selection& selection,
                      const BatchVisitor& visit, const StripeVisitor& at_stripe);

  TableSource source_;
  TaskContext& context_;
  FileCache files_;
  std::shared_ptr<const FileListing> listing_;
  std::vector<uint32_t> changed_files_;
  bool counts_rows_ = true;
};

}  // namespace sidekey
