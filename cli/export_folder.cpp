#include "cli/export_folder.h"

#include "cli/job_runner.h"
#include "cli/output.h"
#include "client/table_files.h"
#include "client/uploads.h"
#include "jobs/export/export.h"
#include "shared/base/text.h"
#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"
#include "shared/source/sources.h"
#include "shared/store/directory_store.h"
#include "shared/store/s3/settings.h"

namespace sidekey {
namespace {

namespace fs = std::filesystem;

class OwnFolder final : public ExportFolder {
 public:
  explicit OwnFolder(const std::string& typed)
      : typed_(typed), folder_(outside_uri(typed), Readers::by_umask) {
    if (const fs::path path = folder_.uri();
        fs::exists(path) && (!fs::is_directory(path) || !fs::is_empty(path)))
      refuse("{} is in the way; export to a new or empty directory", quote(typed));
  }
  OwnFolder(const OwnFolder&) = delete;
  OwnFolder& operator=(const OwnFolder&) = delete;

  // Some of the files would ingest without complaint, as a short index.
  ~OwnFolder() override {
    std::error_code ignored;
    for (const std::string& name : unfinished_) fs::remove(fs::path(folder_.uri()) / name, ignored);
  }

  void copy(Client& client, const Table& table, const DataFile& file,
            const std::string& name) override {
    const auto copy = create(client, name);
    fetch_file(client, table, file, [&](std::string_view bytes) { copy->append(bytes); });
    copy->finish();
  }

  std::unique_ptr<WritableFile> create(Client& /*client*/, const std::string& name) override {
    auto file = folder_.create(name, Durability::synced);
    unfinished_.push_back(name);
    return file;
  }

  std::map<std::string, uint64_t> finish(Client& /*client*/, const Table& /*table*/) override {
    create_synced_directories(folder_.uri(), Readers::by_umask);
    std::map<std::string, uint64_t> files;
    for (const std::string& name : std::exchange(unfinished_, {}))
      files[fs::path(typed_) / name] = folder_.open(name)->size();
    return files;
  }

 private:
  std::string typed_;
  DirectoryStore folder_;
  std::vector<std::string> unfinished_;
};

// Collects what a job will copy. A file that this process makes waits in the store until then.
class SourceFolder final : public ExportFolder {
 public:
  explicit SourceFolder(const std::string& typed) : folder_(outside_uri(typed)) {}

  void copy(Client& /*client*/, const Table& /*table*/, const DataFile& file,
            const std::string& name) override {
    copied_.push_back({.name = name, .parts = {file}});
  }

  std::unique_ptr<WritableFile> create(Client& client, const std::string& name) override {
    return upload_file(client, uploaded_[name]);
  }

  std::map<std::string, uint64_t> finish(Client& client, const Table& table) override {
    ExportRequest request{.folder = folder_, .files = copied_};
    Submit submit{.kind = "export", .table = table.name};
    for (const auto& [name, parts] : uploaded_) {
      request.files.push_back({.name = name, .parts = parts});
      for (const DataFile& part : parts) submit.uploads.push_back(part.name);
    }
    submit.request = encode(request);
    // Repeating an export that was killed continues it, though its uploads have new names.
    std::string content = folder_;
    for (const ExportedFile& file : request.files)
      for (const DataFile& part : file.parts)
        content += fmt::format(" {} {}", file.name, part.checksum);
    submit.fingerprint = entry_checksum(table.name, content);
    const JobStatus job = watch_job(client, client.submit(submit));
    if (job.state != JobState::done && job.phase != "check")
      tell(fmt::format("Any files in {} are only part of the index; remove them.",
                       printable(folder_)));
    wait_for_job(client, job);
    std::map<std::string, uint64_t> files;
    for (const ExportedFile& file : request.files)
      for (const DataFile& part : file.parts) files[folder_ + "/" + file.name] += part.bytes;
    return files;
  }

 private:
  std::string folder_;
  std::vector<ExportedFile> copied_;
  std::map<std::string, std::vector<DataFile>> uploaded_;
};

}  // namespace

std::unique_ptr<ExportFolder> open_export_folder(const std::string& typed) {
  if (is_s3(typed)) return std::make_unique<SourceFolder>(typed);
  return std::make_unique<OwnFolder>(typed);
}

}  // namespace sidekey
