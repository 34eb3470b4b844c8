#include "jobs/attach/attach.h"

#include "formats/columnar/versioned_rows.h"
#include "jobs/attach/attach.capnp.h"
#include "jobs/attach/found_shape.h"
#include "jobs/build/new_generation.h"
#include "jobs/scan/table_scan.h"
#include "shared/base/text.h"
#include "shared/codec/wire_bridge.h"
#include "shared/model/schema.h"
#include "tables/files/attached_reader.h"
#include "tables/files/file_listing.h"
#include "tables/files/file_pieces.h"
#include "tables/files/files_snapshot.h"
#include "tables/files/lake_formats.h"
#include "tables/files/partitions.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(AttachRequest)
SIDEKEY_WIRE_TYPE(FoundShape)

namespace {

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
  const std::string address = snapshot_of(found->second)->address();
  if (address != request.uri)
    refuse("table {} already exists{}; drop it or choose another name", quote(name),
           address.empty() ? "" : ", on " + printable(address));
  return &found->second;
}

PutTable attached_table(const Planning& planning, const std::string& name, Attachment attachment,
                        const Table* before) {
  // With the same columns, what its indexes hold is still true.
  const bool same = before != nullptr && has_same_columns(*before, attachment);
  Schema schema{.families = {{.name = attached_family}},
                .columns = attachment.columns,
                .key = file_row_key()};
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
    if (job.phases.empty()) return Phase{.name = "list", .tasks = std::vector<Task>(1)};
    if (last_phase(job) == "list")
      return plan_ranges("inspect", job.phases.back(), /*rows=*/std::nullopt, /*last=*/true);
    const auto request = decode<AttachRequest>(job.spec);
    FoundShape shape;
    for (const Task& task : phase_named(job, "inspect").tasks)
      merge_shapes(shape, decode<FoundShape>(result_of(task).summary));
    Publication publication;
    Attachment found = settle_attachment(shape, request, publication.output);
    publication.output +=
        fmt::format("Attached {} rows in {} file{} ({}) as {}.", found.rows, found.files,
                    found.files == 1 ? "" : "s", format_bytes(found.bytes), printable(job.table));
    publication.edits.emplace_back(
        attached_table(planning, job.table, std::move(found),
                       table_to_refresh(planning.catalog, job.table, request)));
    return publication;
  }

  TaskResult run(const Assignment& assignment, TaskContext& context) const override {
    const auto request = decode<AttachRequest>(assignment.spec);
    return assignment.phase == "list" ? list_files(request, context)
                                      : inspect_files(request, assignment, context);
  }
};

}  // namespace

const JobKind& attach_kind() {
  static const AttachKind kind;
  return kind;
}

}  // namespace sidekey
