#pragma once

#include "jobs/build/index_scan.h"

namespace sidekey {

// What building and updating share: each stream of the scan becomes the newest segment of its
// index, in place of those that it covers. An index belongs to the job until another takes it.
class SegmentJobKind : public JobKind {
 public:
  [[nodiscard]] Step advance(const Job& job, const Planning& planning) const override;
  [[nodiscard]] std::optional<std::string> obsolete(const Job& job,
                                                    const Catalog& catalog) const override;
  [[nodiscard]] std::vector<CatalogEdit> undo(const Job& job, const Catalog& catalog,
                                              const Failure& cause) const override;
  [[nodiscard]] Briefer briefer(const Job& job) const override;
  TaskResult run(const Assignment& assignment, TaskContext& context) const override;

 protected:
  // Also pins the table's version and time, so that compaction keeps what the job reads.
  static Admission admit_segments(const Table& table, std::vector<ScanStream> streams,
                                  uint64_t range_rows_min, std::vector<Segment> standing = {});

 private:
  // Whether the job's failure or cancellation makes the index INACTIVE.
  [[nodiscard]] virtual bool gives_up(const Index& index, const Failure& cause) const = 0;
  // The kept-up indexes that are still the job's.
  static std::vector<Index> indexes_of(const Job& job, const Catalog& catalog);
};

// A job that makes indexes, which are BUILDING until it ends.
class BuildingKind : public SegmentJobKind {
 protected:
  // Repeating a build that failed or was cancelled tries it again. Any other name must be new.
  static void require_new_or_failed(const Table& table, const IndexDef& definition);

 private:
  [[nodiscard]] bool gives_up(const Index& index, const Failure& /*cause*/) const override {
    return index.state == IndexState::building;
  }
};

[[noreturn]] void refuse_taken_name(const Table& table, const Index& index);

}  // namespace sidekey
