#include <arrow/filesystem/s3fs.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>

#include <charconv>
#include <utility>

#include "shared/model/limits.h"
#include "shared/store/s3/access.h"
#include "shared/store/s3/credentials.h"
#include "shared/store/s3/service.h"

namespace sidekey {
namespace {

// Arrow's own: a file smaller than this is one request, and a larger one goes in parts of this
// size.
constexpr uint64_t part_bytes = 10 * mebibyte;

std::string_view after(std::string_view text, std::string_view lead) {
  const size_t at = text.find(lead);
  return at == std::string_view::npos ? "" : text.substr(at + lead.size());
}

// Arrow passes an error on only as text, as in `AWS Error UNKNOWN (HTTP status 507) during ...`.
void check_arrow(const arrow::Status& status) {
  if (status.ok()) return;
  const std::string& message = status.message();
  if (message.starts_with("Path does not exist"))
    throw S3Failure(S3Failure::Cause::no_object, message);
  const std::string_view error = after(message, "AWS Error ");
  const std::string_view number = after(error, "(HTTP status ");
  int http_status = 0;
  std::from_chars(number.begin(), number.end(), http_status);
  const std::string_view code =
      error.contains("ExceptionName: ") ? after(error, "ExceptionName: ") : error;
  throw S3Failure(code.substr(0, code.find(' ')), http_status, message);
}

template <class T>
T check_arrow(arrow::Result<T> result) {
  check_arrow(result.status());
  return std::move(result).ValueUnsafe();
}

class ArrowRetries final : public arrow::fs::S3RetryStrategy {
 public:
  explicit ArrowRetries(bool is_patient) : is_patient_(is_patient) {}

  bool ShouldRetry(const AWSErrorDetail& error, int64_t retries) override {
    return error.should_retry && may_retry(error.error_type, error.message, retries, is_patient_);
  }
  int64_t CalculateDelayBeforeNextRetry(const AWSErrorDetail& /*error*/, int64_t retries) override {
    return retry_delay(retries).count();
  }

 private:
  bool is_patient_;
};

std::shared_ptr<arrow::fs::S3FileSystem> make_file_system(const S3Settings& settings) {
  using Seconds = std::chrono::duration<double>;
  arrow::fs::S3Options options = arrow::fs::S3Options::Anonymous();
  options.credentials_provider = credentials_for(settings.profile);
  options.credentials_kind = arrow::fs::S3CredentialsKind::Explicit;
  options.region = settings.region;
  if (settings.endpoint.starts_with("http://")) options.scheme = "http";
  options.endpoint_override = after(settings.endpoint, "://");
  options.force_virtual_addressing = settings.is_virtual();
  options.connect_timeout = Seconds(s3_connect_timeout).count();
  options.request_timeout = Seconds(s3_stall_timeout).count();
  options.retry_strategy = std::make_shared<ArrowRetries>(settings.is_patient);
  options.allow_delayed_open = true;
  options.allow_bucket_creation = true;
  return check_arrow(
      arrow::fs::S3FileSystem::Make(options, arrow::io::IOContext(arrow::system_memory_pool())));
}

}  // namespace

// One part is sent in the background while the next is filled.
class S3Service::Upload final : public WritableFile {
 public:
  Upload(std::shared_ptr<S3Service> service, S3Path path)
      : service_(std::move(service)),
        path_(std::move(path)),
        stream_(check_arrow(service_->files_->OpenOutputStream(path_.path()))) {}
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;

  // Left to itself, Arrow would publish what has been written so far.
  ~Upload() override {
    if (finished_) return;
    // A part that landed after the abort would stay.
    if (!stream_->closed()) stream_->Flush().ok();
    service_->abort_abandoned(
        Abandoned{.path = path_, .stream = stream_, .has_parts = bytes_ >= part_bytes});
  }

  void append(std::string_view bytes) override {
    while (!bytes.empty()) {
      const size_t room = part_bytes - (bytes_ % part_bytes);
      const size_t piece = std::min(room, bytes.size());
      // Arrow would queue parts without bound behind a slow network.
      if (piece == room) check_arrow(stream_->Flush());
      bytes_ += piece;
      check_arrow(stream_->Write(bytes.data(), static_cast<int64_t>(piece)));
      bytes.remove_prefix(piece);
    }
  }

  void finish() override {
    check_arrow(stream_->Close());
    finished_ = true;
  }

 private:
  std::shared_ptr<S3Service> service_;
  S3Path path_;
  std::shared_ptr<arrow::io::OutputStream> stream_;
  uint64_t bytes_ = 0;
  bool finished_ = false;
};

S3Service::S3Service(const S3Settings& settings)
    : settings_(with_defaults(settings)),
      files_(make_file_system(settings_)),
      client_(make_s3_client(settings_)) {}

S3Service::~S3Service() {
  // Destroying a stream that is still open would publish it, so it is left to the process's end.
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): ending the process publishes nothing.
  static auto* const never_destroyed = new std::vector<Abandoned>();
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  never_destroyed->append_range(abandoned_);
}

void S3Service::abort_abandoned(std::optional<Abandoned> another) {
  std::unique_lock lock(mutex_);
  std::vector<Abandoned> uploads = std::exchange(abandoned_, {});
  lock.unlock();
  if (another) uploads.push_back(std::move(*another));
  for (; !uploads.empty(); uploads.pop_back()) {
    const Abandoned& upload = uploads.back();
    const bool was_open = !upload.stream->closed();
    if (was_open && upload.stream->Abort().ok()) continue;
    // Arrow forgets an upload that it failed to complete.
    if (upload.has_parts && !abort_parts(upload.path)) break;
    // With its parts gone, Arrow's last try to complete it publishes nothing.
  }
  lock.lock();
  abandoned_.append_range(uploads);
}

std::unique_ptr<WritableFile> S3Service::create(const S3Path& path) {
  abort_abandoned();
  return std::make_unique<Upload>(shared_from_this(), path);
}

uint64_t S3Service::size_of(const S3Path& path) {
  return check_arrow(check_arrow(files_->OpenInputFile(path.path()))->GetSize());
}

void S3Service::read(const S3Path& path, uint64_t offset, size_t size, char* out) {
  // Told a size, Arrow does not ask for one.
  arrow::fs::FileInfo about(path.path(), arrow::fs::FileType::File);
  about.set_size(static_cast<int64_t>(offset + size));
  const auto got = check_arrow(files_->OpenInputFile(about))
                       ->ReadAt(static_cast<int64_t>(offset), static_cast<int64_t>(size), out);
  // An error's text overflows a small `out`, and is lost. A HEAD then finds a file that is missing.
  if (got.status().message().contains("Failed to flush response stream")) size_of(path);
  check_arrow(got.status());
}

void S3Service::move(const S3Path& from, const S3Path& to) {
  check_arrow(files_->CopyFile(from.path(), to.path()));
  remove(from.bucket, {from.key});
}

void S3Service::create_bucket(const std::string& bucket) {
  check_arrow(files_->CreateDir(bucket, /*recursive=*/false));
}

}  // namespace sidekey
