// The jobs that copy every table to a BackupFolder, and back. Twins: backup.capnp.
#pragma once

#include "jobs/backup/backup_folder.h"
#include "jobs/job_kind.h"

namespace sidekey {

struct BackupRequest {
  std::string folder;  // A uri for the workers' Sources.
  bool replaces = false;
  Manifest manifest;  // A client gives only its cluster, and the master fills in the rest.
};

struct CopiedFile {
  DataFile file;
  std::vector<DataFile> parts;  // The uploads that hold its bytes, if a client brought them.
};

// The work of one task.
struct CopiedFiles {
  std::vector<CopiedFile> files;
};

// Either the folder, or what a client has read from a folder that only it can reach.
struct RestoreRequest {
  std::string folder;
  Manifest manifest;
  std::vector<CopiedFile> uploaded;
};

// The output of both jobs.
struct BackupReport {
  int64_t time_ms = 0;
  uint64_t tables = 0;
  uint64_t files = 0;
  uint64_t bytes = 0;
  uint64_t bytes_copied = 0;
};

BackupReport report_on(const Manifest& manifest, uint64_t bytes_copied);

std::vector<CopiedFile> files_to_copy(const Manifest& manifest);
// Each task's params are CopiedFiles.
Phase plan_copying(const std::vector<CopiedFile>& files);

// Refuses a cluster that has any table.
void require_no_tables(size_t tables);

const JobKind& backup_kind();
// Checks every file as it copies it, and publishes all tables at once.
const JobKind& restore_kind();

}  // namespace sidekey
