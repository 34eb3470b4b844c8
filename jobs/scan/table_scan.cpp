#include "jobs/scan/table_scan.h"

#include "jobs/sort/table_split.h"
#include "shared/attached/attached_reader.h"
#include "shared/attached/file_pieces.h"
#include "shared/attached/partitions.h"
#include "shared/codec/wire.h"
#include "shared/model/key_codec.h"

namespace sidekey {

Phase plan_survey(uint32_t slots) {
  return {.name = "split",
          .tasks = {{.params = encode(TableSplit{.count = slots * ranges_per_slot})}}};
}

Phase plan_split(const TableSource& source, uint64_t range_rows_min, uint32_t slots) {
  return source.attached ? plan_survey(slots)
                         : plan_split(source.view.stored_rows(), range_rows_min, slots);
}

TaskResult run_split(const Assignment& assignment, const TableSource& source, TaskContext& context,
                     const SurveyScope& scope) {
  if (!source.attached) return run_split(assignment, source.view, context);
  return survey_files(*source.attached, scope, decode<TableSplit>(assignment.task_params).count,
                      context);
}

Phase plan_surveyed_ranges(std::string name, const Phase& survey, bool last) {
  Phase phase{.name = std::move(name), .throttled = true, .percent_of_rest = last ? 100U : 0};
  for (const Task& task : survey.tasks) {
    for (const DataFile& listing : result_of(task).files) phase.params = encode(listing);
    for (const KeyRange& range : decode<Survey>(result_of(task).summary).ranges)
      phase.tasks.push_back({.params = encode(range)});
  }
  return phase;
}

Phase plan_last_ranges(std::string name, const TableSource& source, const Phase& split) {
  return source.attached
             ? plan_surveyed_ranges(std::move(name), split, /*last=*/true)
             : plan_ranges(std::move(name), split, source.view.stored_rows(), /*last=*/true);
}

std::optional<DataFile> listing_read(const Phase& survey, const Phase& ranges) {
  if (ranges.params.empty()) return std::nullopt;
  auto listing = decode<DataFile>(ranges.params);
  if (output_files(survey).at(0).name != listing.name)
    fail_damaged(listing.name, "the job's list of files was lost");
  return listing;
}

RangeScanner::RangeScanner(const TableSource& source, const Assignment& assignment,
                           TaskContext& context, std::optional<DataFile> listing)
    : source_(source), context_(context), files_(context.store(), 0, &context.sources()) {
  if (source.attached)
    listing_ = read_listing(files_, listing ? *listing : decode<DataFile>(assignment.phase_params));
}

uint64_t RangeScanner::scan(const KeyRange& range, const Selection& selection,
                            const BatchVisitor& visit, const StripeVisitor& at_stripe) {
  if (const auto& attached = source_.attached)
    return scan_files(*attached, range, selection, visit, at_stripe);
  TableReader reader(files_, source_.view, selection);
  reader.scan(range, [&](const Batch& batch, Rows rows) {
    context_.advance(counts_rows_ ? rows.size() : 0);
    if (at_stripe) at_stripe(nullptr);
    return visit(batch, rows);
  });
  return reader.rows_passed();
}

uint64_t RangeScanner::scan_files(const Attachment& table, const KeyRange& range,
                                  const Selection& selection, const BatchVisitor& visit,
                                  const StripeVisitor& at_stripe) {
  AttachedReader reader(table, selection);
  bool more = true;
  for (auto [position, end] = files_in_range(range, listing_->files.size()); more && position < end;
       ++position) {
    const OutsideFile& file = listing_->files[position];
    const RowRange rows = rows_in_file(range, position);
    try {
      const auto opened = open_attached(files_, file);
      uint64_t stripe_end = 0;
      size_t next_stripe = 0;
      more = reader.scan(*opened, file, position, {&rows, 1}, [&](const Batch& batch, Rows some) {
        context_.advance(counts_rows_ ? some.size() : 0);
        const uint64_t row = RowPlace::of(batch.keys.text(0)).row;
        if (at_stripe && row >= stripe_end) at_stripe(&file);
        while (row >= stripe_end) stripe_end = opened->first_row(++next_stripe);
        return visit(batch, some);
      });
    } catch (const Error& error) {
      if (!says_changed(error, file)) throw;
      changed_files_.push_back(position);
    }
  }
  return reader.counts().rows_passed;
}

std::string RangeScanner::describe_row(std::string_view key) const {
  const auto& attached = source_.attached;
  if (!attached) return format_row_key(source_.row_key, key);
  const RowPlace place = RowPlace::of(key);
  if (place.file >= listing_->files.size()) refuse("the row's file is not listed");
  std::string full;
  append_attached_row_key(full, path_of(*attached, listing_->files[place.file]), place.row);
  return format_row_key(source_.row_key, full);
}

}  // namespace sidekey
