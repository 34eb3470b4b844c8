#include "test/support/stock_rocksdb.h"

#include <rocksdb/db.h>
#include <rocksdb/sst_file_writer.h>

#include "cli/drill/temporary_directory.h"

namespace sidekey::test {
namespace {

void require_ok(const rocksdb::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

}  // namespace

Entries ingest(const std::vector<std::string>& paths) {
  const TemporaryDirectory directory;
  rocksdb::Options options;
  options.create_if_missing = true;
  std::unique_ptr<rocksdb::DB> database;
  require_ok(rocksdb::DB::Open(options, directory / "db", &database));
  // As in a database that is in use, the files then get a sequence number of their own.
  for (const char* key : {"", "\xFF\xFF"}) require_ok(database->Delete({}, key));
  require_ok(database->IngestExternalFile(paths, {}));
  rocksdb::CompactRangeOptions everything;
  everything.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForce;
  require_ok(database->CompactRange(everything, nullptr, nullptr));

  Entries entries;
  const std::unique_ptr<rocksdb::Iterator> cursor(database->NewIterator({}));
  for (cursor->SeekToFirst(); cursor->Valid(); cursor->Next())
    entries.emplace_back(cursor->key().ToString(), cursor->value().ToString());
  require_ok(cursor->status());
  return entries;
}

Entries ingest_directory(const std::string& directory) {
  std::vector<std::string> paths;
  for (const auto& file : std::filesystem::directory_iterator(directory))
    paths.push_back(file.path());
  return ingest(paths);
}

void write_sst(const std::string& path, const Entries& entries) {
  const rocksdb::Options options;
  rocksdb::SstFileWriter writer(rocksdb::EnvOptions(), options);
  require_ok(writer.Open(path));
  for (const auto& [key, value] : entries) require_ok(writer.Put(key, value));
  require_ok(writer.Finish());
}

}  // namespace sidekey::test
