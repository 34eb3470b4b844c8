#include "shared/store/sst.h"

#include <rocksdb/convenience.h>
#include <rocksdb/file_system.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/sst_file_writer.h>
#include <rocksdb/table.h>

#include "shared/base/error.h"
#include "shared/model/limits.h"
#include "shared/store/data_file.h"

namespace sidekey {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

// Shows RocksDB one open file of ours as a file system. RocksDB is not exception-safe, so what
// the store throws waits here until RocksDB has returned.
class OneFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  OneFileSystem(std::string name, const ReadableFile* source, DataFileWriter* sink)
      : FileSystemWrapper(FileSystem::Default()),
        name_(std::move(name)),
        source_(source),
        sink_(sink) {}

  [[nodiscard]] const char* Name() const override { return "sidekey"; }

  void check(const rocksdb::Status& status) {
    if (status.ok()) [[likely]]
      return;
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
    if (source_ != nullptr) fail_damaged(name_, status.ToString());
    fail(ErrorKind::unavailable, "cannot write {}: {}", name_, status.ToString());
  }

  IOStatus GetFileSize(const std::string& /*name*/, const IOOptions& /*options*/, uint64_t* size,
                       IODebugContext* /*debug*/) override {
    *size = source_->size();
    return IOStatus::OK();
  }
  IOStatus NewRandomAccessFile(const std::string& /*name*/, const rocksdb::FileOptions& /*options*/,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* file,
                               IODebugContext* /*debug*/) override {
    *file = std::make_unique<Source>(*this);
    return IOStatus::OK();
  }
  IOStatus NewWritableFile(const std::string& /*name*/, const rocksdb::FileOptions& /*options*/,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           IODebugContext* /*debug*/) override {
    *file = std::make_unique<Sink>(*this);
    return IOStatus::OK();
  }
  // An unfinished file removes itself.
  IOStatus DeleteFile(const std::string& /*name*/, const IOOptions& /*options*/,
                      IODebugContext* /*debug*/) override {
    return IOStatus::OK();
  }

 private:
  template <class Call>
  IOStatus guard(Call call) {
    try {
      call();
      return IOStatus::OK();
    } catch (const std::exception& error) {
      thrown_ = std::current_exception();
      return IOStatus::IOError(error.what());
    }
  }

  class Source final : public rocksdb::FSRandomAccessFile {
   public:
    explicit Source(OneFileSystem& owner) : owner_(owner) {}
    IOStatus Read(uint64_t offset, size_t size, const IOOptions& /*options*/,
                  rocksdb::Slice* result, char* scratch, IODebugContext* /*debug*/) const override {
      // Read-ahead asks for more than there is.
      const uint64_t end = owner_.source_->size();
      *result = {scratch, std::min<uint64_t>(size, end - std::min(offset, end))};
      return owner_.guard([&] { owner_.source_->read(offset, result->size(), scratch); });
    }
    IOStatus GetFileSize(uint64_t* size) override {
      *size = owner_.source_->size();
      return IOStatus::OK();
    }

   private:
    OneFileSystem& owner_;
  };

  // Syncing and closing are left to SstWriter::finish.
  class Sink final : public rocksdb::FSWritableFile {
   public:
    explicit Sink(OneFileSystem& owner) : owner_(owner) {}
    using FSWritableFile::Append;
    IOStatus Append(const rocksdb::Slice& bytes, const IOOptions& /*options*/,
                    IODebugContext* /*debug*/) override {
      return owner_.guard([&] { owner_.sink_->append(bytes.ToStringView()); });
    }
    IOStatus Close(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return {}; }
    IOStatus Flush(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return {}; }
    IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override { return {}; }
    uint64_t GetFileSize(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return owner_.sink_->size();
    }

   private:
    OneFileSystem& owner_;
  };

  std::string name_;
  const ReadableFile* source_;
  DataFileWriter* sink_;
  std::exception_ptr thrown_;
};

rocksdb::Options options_for(rocksdb::Env* env, SstLayout layout) {
  rocksdb::BlockBasedTableOptions table;
  table.format_version = 5;  // Older RocksDB releases ingest exported files too.
  table.checksum = rocksdb::kXXH3;
  table.block_size = layout == SstLayout::pages ? 1 : entry_block_bytes;
  table.no_block_cache = true;
  table.max_auto_readahead_size = 0;
  rocksdb::Options options;
  options.env = env;
  options.db_host_id = "";
  options.compression = rocksdb::kLZ4Compression;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

}  // namespace

struct SstWriter::Parts {
  Parts(FileSink& store, const std::string& name, SstLayout layout)
      : sink(store, name, Durability::synced),
        files(std::make_shared<OneFileSystem>(name, nullptr, &sink)),
        env(rocksdb::NewCompositeEnv(files)),
        writer(rocksdb::EnvOptions(), options_for(env.get(), layout), nullptr,
               /*invalidate_page_cache=*/false) {}

  DataFileWriter sink;
  std::shared_ptr<OneFileSystem> files;
  std::unique_ptr<rocksdb::Env> env;
  rocksdb::SstFileWriter writer;
};

SstWriter::SstWriter(FileSink& store, const std::string& name, SstLayout layout)
    : parts_(std::make_unique<Parts>(store, name, layout)) {
  parts_->files->check(parts_->writer.Open(name));
}

SstWriter::~SstWriter() = default;

void SstWriter::add(std::string_view key, std::string_view value) {
  parts_->files->check(parts_->writer.Put(key, value));
}

DataFile SstWriter::finish() {
  rocksdb::ExternalSstFileInfo info;
  parts_->files->check(parts_->writer.Finish(&info));
  DataFile file = parts_->sink.finish();
  file.rows = info.num_entries;
  file.first_key = info.smallest_key;
  return file;
}

struct SstReader::Parts {
  Parts(std::unique_ptr<ReadableFile> file, const std::string& name)
      : source(std::move(file)),
        files(std::make_shared<OneFileSystem>(name, source.get(), nullptr)),
        env(rocksdb::NewCompositeEnv(files)),
        reader(options_for(env.get(), SstLayout::entries)) {}

  [[nodiscard]] bool stands() const {
    if (cursor->Valid()) return true;
    files->check(cursor->status());
    return false;
  }

  std::unique_ptr<ReadableFile> source;
  std::shared_ptr<OneFileSystem> files;
  std::unique_ptr<rocksdb::Env> env;
  rocksdb::SstFileReader reader;
  std::unique_ptr<rocksdb::Iterator> cursor;
};

SstReader::SstReader(std::unique_ptr<ReadableFile> file, const std::string& name)
    : parts_(std::make_unique<Parts>(std::move(file), name)) {
  parts_->files->check(parts_->reader.Open(name));
  rocksdb::ReadOptions options;
  options.verify_checksums = true;
  parts_->cursor.reset(parts_->reader.NewIterator(options));
}

SstReader::~SstReader() = default;

bool SstReader::seek(std::string_view key) {
  parts_->cursor->Seek(key);
  return parts_->stands();
}

bool SstReader::next() {
  parts_->cursor->Next();
  return parts_->stands();
}

std::string_view SstReader::key() const { return parts_->cursor->key().ToStringView(); }

std::string_view SstReader::value() const { return parts_->cursor->value().ToStringView(); }

}  // namespace sidekey
