#include "jobs/backup/backup.h"
#include "shared/codec/wire.h"
#include "shared/source/sources.h"
#include "shared/store/data_file.h"

namespace sidekey {
namespace {

// Each file gets a new name, since a name says which attempt of which cluster wrote it.
TaskResult copy_back(const RestoreRequest& request, const CopiedFiles& work, TaskContext& context) {
  std::optional<BackupFolder> folder;
  if (!request.folder.empty()) folder.emplace(context.sources().open_folder(request.folder));
  TaskResult result;
  for (const auto& [file, parts] : work.files) {
    DataFileWriter copy(context.store(),
                        context.new_file_name(file.name.substr(file.name.rfind('.') + 1)),
                        Durability::synced);
    const auto take = [&](std::string_view bytes) {
      copy.append(bytes);
      context.advance(0);
    };
    if (folder) folder->read(file, take);
    for (const DataFile& part : parts)
      read_checked(*open_data_file(context.store(), part), part, take);
    if (result.files.emplace_back(copy.finish()).checksum != file.checksum)
      refuse("the copy of {} differs from what was backed up", file.name);
  }
  return result;
}

Publication publish(Manifest manifest, const Phase& copying) {
  std::map<std::string, std::string> new_names;
  for (const Task& task : copying.tasks) {
    const auto work = decode<CopiedFiles>(task.params);
    for (size_t i = 0; i < work.files.size(); ++i)
      new_names[work.files[i].file.name] = result_of(task).files.at(i).name;
  }
  Publication publication{.output =
                              encode(report_on(manifest, total_bytes(output_files(copying))))};
  for (Table& table : manifest.tables) {
    for_each_file(table, [&](DataFile& file) {
      file.name = new_names.at(file.name);
      file.content.clear();
    });
    publication.edits.emplace_back(PutTable{.table = std::move(table)});
  }
  return publication;
}

class RestoreKind final : public JobKind {
 public:
  [[nodiscard]] bool waits_for_its_user() const override { return true; }

  [[nodiscard]] Admission admit(const Planning& planning, JobId /*job*/,
                                const Submit& submit) const override {
    require_no_tables(planning.catalog.tables.size());
    return {.spec = submit.request, .inputs = submit.uploads};
  }

  [[nodiscard]] Step advance(const Job& job, const Planning& planning) const override {
    require_no_tables(planning.catalog.tables.size());
    if (job.phases.empty()) return Phase{.name = "check", .tasks = std::vector<Task>(1)};
    auto manifest = decode<Manifest>(result_of(phase_named(job, "check").tasks.at(0)).summary);
    if (last_phase(job) == "copy") return publish(std::move(manifest), job.phases.back());
    const auto request = decode<RestoreRequest>(job.spec);
    return plan_copying(request.folder.empty() ? request.uploaded : files_to_copy(manifest));
  }

  TaskResult run(const Assignment& assignment, TaskContext& context) const override {
    const auto request = decode<RestoreRequest>(assignment.spec);
    if (assignment.phase == "copy")
      return copy_back(request, decode<CopiedFiles>(assignment.task_params), context);
    if (request.folder.empty()) return {.summary = encode(request.manifest)};
    return {.summary =
                encode(BackupFolder(context.sources().open_folder(request.folder)).manifest())};
  }
};

}  // namespace

void require_no_tables(size_t tables) {
  if (tables > 0)
    refuse("there are tables here already; restore to a new data directory, or an empty cluster");
}

const JobKind& restore_kind() {
  static const RestoreKind kind;
  return kind;
}

}  // namespace sidekey
