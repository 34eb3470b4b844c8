#include "jobs/attach/attach.h"

#include "jobs/attach/attach.capnp.h"
#include "jobs/attach/found_shape.h"
#include "jobs/build/new_generation.h"
#include "jobs/scan/table_scan.h"
#include "shared/attached/attached_reader.h"
#include "shared/attached/file_pieces.h"
#include "shared/attached/lake_formats.h"
#include "shared/attached/partitions.h"
#include "shared/base/text.h"
#include "shared/codec/wire_bridge.h"
#include "shared/model/schema.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(AttachRequest)
SIDEKEY_WIRE_TYPE(FoundShape)

namespace {

constexpr uint32_t list_phase = 0;
constexpr uint32_t inspect_phase = 1;
constexpr size_t files_per_task = 256;

TaskResult list_files(const AttachRequest& request, TaskContext& context) {
  const FileListing listing = list_attached(context.sources(), request.uri);
  refuse_lake_parents(context.sources(), request.uri,
                      !listing.files.empty() && listing.files[0].uri == request.uri,
                      /*is_text=*/false);
  std::vector<std::string> cuts;
  for (uint32_t file = files_per_task; file < listing.files.size(); file += files_per_task)
    cuts.push_back(RowPlace{.file = file}.key());
  return {.files = {write_listing(context.store(), context.new_file_name("listing"), listing)},
          .summary = encode(Survey{.ranges = ranges_between(cuts)})};
}

FoundShape shape_of(const OutsideFile& file, const AttachRequest& request, Sources& sources) {
  const auto opened = open_columnar(sources.open(file), {.name = file.uri});
  refuse_acid_file(*opened);
  FoundShape shape = shape_of_file(*opened, folder_of({.uri = request.uri}, file), request);
  shape.bytes = file.bytes;
  return shape;
}

TaskResult inspect_files(const AttachRequest& request, const Assignment& assignment,
                         TaskContext& context) {
  FileCache files(context.store(), 0, &context.sources());
  const auto listing = read_listing(files, decode<DataFile>(assignment.phase_params));
  FoundShape all;
  for (auto [position, end] =
           files_in_range(decode<KeyRange>(assignment.task_params), listing->files.size());
       position < end; ++position) {
    context.advance(0);
    try {
      merge_shapes(all, shape_of(listing->files[position], request, context.sources()));
    } catch (const Error& error) {
      if (!says_changed(error, listing->files[position])) throw;
    }
  }
  return {.summary = encode(all)};
}

const Table* table_to_refresh(const Catalog& catalog, const std::string& name,
                              const AttachRequest& request) {
  const auto found = catalog.tables.find(name);
  if (found == catalog.tables.end()) return nullptr;
  const auto& attached = found->second.attached;
  if (!attached || attached->uri != request.uri)
    refuse("table {} already exists{}; drop it or choose another name", quote(name),
           attached ? ", on " + printable(attached->uri) : "");
  return &found->second;
}

PutTable attached_table(const Planning& planning, const std::string& name, Attachment attachment,
                        const Table* before) {
  // With the same columns, what its indexes hold is still true.
  const bool same = before != nullptr && before->attached &&
                    before->attached->columns == attachment.columns &&
                    before->attached->partitions == attachment.partitions;
  Schema schema{.families = {{.name = attached_family}},
                .columns = attachment.columns,
                .key = attached_row_key()};
  PutTable put =
      same ? PutTable{.table = *before} : new_generation(planning, name, std::move(schema), {});
  put.table.attached = std::move(attachment);
  return put;
}

class AttachKind final : public JobKind {
 public:
  [[nodiscard]] bool waits_for_its_user() const override { return true; }

  [[nodiscard]] Admission admit(const Planning& planning, JobId /*job*/,
                                const Submit& submit) const override {
    require_name("a table", submit.table);
    table_to_refresh(planning.catalog, submit.table, decode<AttachRequest>(submit.request));
    return {.spec = submit.request};
  }

  [[nodiscard]] Step advance(const Job& job, const Planning& planning) const override {
    if (job.phases.size() == list_phase)
      return Phase{.name = "list", .tasks = std::vector<Task>(1)};
    if (job.phases.size() == inspect_phase)
      return plan_surveyed_ranges("inspect", job.phases[list_phase], /*last=*/true);
    const auto request = decode<AttachRequest>(job.spec);
    FoundShape shape;
    for (const Task& task : job.phases[inspect_phase].tasks)
      merge_shapes(shape, decode<FoundShape>(result_of(task).summary));
    Publication publication;
    publication.edits.emplace_back(
        attached_table(planning, job.table, settle_attachment(shape, request, publication.output),
                       table_to_refresh(planning.catalog, job.table, request)));
    return publication;
  }

  TaskResult run(const Assignment& assignment, TaskContext& context) const override {
    const auto request = decode<AttachRequest>(assignment.spec);
    return assignment.phase == list_phase ? list_files(request, context)
                                          : inspect_files(request, assignment, context);
  }
};

}  // namespace

const JobKind& attach_kind() {
  static const AttachKind kind;
  return kind;
}

}  // namespace sidekey
