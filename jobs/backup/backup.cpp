#include "jobs/backup/backup.h"

#include <ranges>

#include "shared/codec/wire.h"
#include "shared/model/limits.h"
#include "shared/source/sources.h"
#include "shared/store/data_file.h"

namespace sidekey {
namespace {

// Returns how many bytes it copied.
uint64_t copy_files(const CopiedFiles& work, BackupFolder& folder, TaskContext& context) {
  uint64_t copied = 0;
  for (const CopiedFile& each : work.files) {
    const auto read = [&](const ByteSink& take) {
      const auto opened = open_data_file(context.store(), each.file);
      opened->will_read(0, each.file.bytes);
      read_checked(*opened, each.file, take);
    };
    copied += folder.add(each.file, read, [&] { context.advance(0); });
  }
  return copied;
}

class BackupKind final : public JobKind {
 public:
  [[nodiscard]] bool waits_for_its_user() const override { return true; }

  [[nodiscard]] Admission admit(const Planning& planning, JobId /*job*/,
                                const Submit& submit) const override {
    auto request = decode<BackupRequest>(submit.request);
    request.manifest =
        make_manifest(request.manifest.cluster, planning.time_ms,
                      std::vector(std::from_range, planning.catalog.tables | std::views::values));
    Admission admission{.spec = encode(request)};
    for (const DataFile& file : files_of(request.manifest)) admission.inputs.push_back(file.name);
    return admission;
  }

  [[nodiscard]] Step advance(const Job& job, const Planning& /*planning*/) const override {
    if (job.phases.empty()) return Phase{.name = "check", .tasks = std::vector<Task>(1)};
    if (last_phase(job) == "copy") return Phase{.name = "commit", .tasks = std::vector<Task>(1)};
    const Manifest manifest = decode<BackupRequest>(job.spec).manifest;
    if (last_phase(job) == "check") return plan_copying(files_to_copy(manifest));
    uint64_t copied = 0;
    for (const Task& task : phase_named(job, "copy").tasks)
      copied += std::stoull(result_of(task).summary);
    return Publication{.output = encode(report_on(manifest, copied))};
  }

  TaskResult run(const Assignment& assignment, TaskContext& context) const override {
    const auto request = decode<BackupRequest>(assignment.spec);
    BackupFolder folder(context.sources().open_folder(request.folder));
    if (assignment.phase == "copy")
      return {.summary = std::to_string(
                  copy_files(decode<CopiedFiles>(assignment.task_params), folder, context))};
    // Another cluster may have put its backup there since the check.
    folder.claim(request.manifest.cluster, request.replaces);
    if (assignment.phase == "commit") folder.commit(request.manifest);
    return {};
  }
};

}  // namespace

BackupReport report_on(const Manifest& manifest, uint64_t bytes_copied) {
  const std::vector<DataFile> files = files_of(manifest);
  return {.time_ms = manifest.time_ms,
          .tables = manifest.tables.size(),
          .files = files.size(),
          .bytes = total_bytes(files),
          .bytes_copied = bytes_copied};
}

std::vector<CopiedFile> files_to_copy(const Manifest& manifest) {
  std::vector<CopiedFile> files;
  for (DataFile& file : files_of(manifest)) files.push_back({.file = std::move(file)});
  return files;
}

Phase plan_copying(const std::vector<CopiedFile>& files) {
  constexpr uint64_t task_bytes = 128 * mebibyte;
  constexpr size_t task_files_max = 128;
  Phase phase{.name = "copy", .percent_of_rest = 100};
  CopiedFiles work;
  uint64_t bytes = 0;
  for (const CopiedFile& each : files) {
    work.files.push_back(each);
    bytes += each.file.bytes;
    if (bytes < task_bytes && work.files.size() < task_files_max && &each != &files.back())
      continue;
    phase.tasks.push_back({.params = encode(std::exchange(work, {}))});
    bytes = 0;
  }
  return phase;
}

const JobKind& backup_kind() {
  static const BackupKind kind;
  return kind;
}

}  // namespace sidekey
