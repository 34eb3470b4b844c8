#pragma once

#include "jobs/job_kind.h"
#include "test/simulation/big_build.h"
#include "test/simulation/world.h"

namespace sidekey::sim {

// A table like lineitem, in files of the size that a load writes. They are in no store.
Table modelled_table(uint64_t rows);

// The real build, with tasks that only count what they would do. Keys are spread evenly.
class ModelledBuild final : public JobKind {
 public:
  ModelledBuild(uint64_t rows, BigBuildResult& counts) : rows_(rows), counts_(counts) {}

  [[nodiscard]] Admission admit(const Planning& planning, JobId job,
                                const Submit& submit) const override {
    return real_.admit(planning, job, submit);
  }
  [[nodiscard]] Step advance(const Job& job, const Planning& planning) const override {
    return real_.advance(job, planning);
  }
  [[nodiscard]] Briefer briefer(const Job& job) const override { return real_.briefer(job); }
  TaskResult run(const Assignment& assignment, TaskContext& context) const override;

  World* world = nullptr;

 private:
  const JobKind& real_ = *job_kinds().at("build");
  uint64_t rows_;
  BigBuildResult& counts_;
};

}  // namespace sidekey::sim
