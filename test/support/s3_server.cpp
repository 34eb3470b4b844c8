#include "test/support/s3_server.h"

#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>

#include "cli/drill/waiting.h"
#include "shared/store/s3/process.h"
#include "shared/store/s3/service.h"

namespace sidekey::test {
namespace {

class S3Finisher final : public Catch::EventListenerBase {
 public:
  using EventListenerBase::EventListenerBase;
  void testRunEnded(const Catch::TestRunStats& /*stats*/) override { finish_s3(); }
};

// Each has a port for HTTP, and then one for gRPC.
constexpr std::array parts{"s3", "master", "volume", "filer"};

std::string number_of(const ReservedPort& port) {
  return port.address().substr(port.address().find(':') + 1);
}

std::shared_ptr<S3Service> connect(const S3Server& server) {
  return std::make_shared<S3Service>(server.settings());
}

}  // namespace

CATCH_REGISTER_LISTENER(S3Finisher)

S3Server::S3Server() : program_("weed", command(), directory_.path()) {
  wait_until([&] {
    connect(*this)->create_bucket("test");
    put("s3://test/ready", "yes");
  });
}

// SeaweedFS has no option that moves these sockets.
S3Server::~S3Server() {
  std::error_code ignored;
  for (size_t part = 0; part < parts.size(); ++part)
    std::filesystem::remove(fmt::format("/tmp/seaweedfs-{}-grpc-{}.sock", parts[part],
                                        number_of(ports_[(2 * part) + 1])),
                            ignored);
}

Words S3Server::command() const {
  ::setenv("AWS_ACCESS_KEY_ID", "test-key", 1);
  ::setenv("AWS_SECRET_ACCESS_KEY", "test-secret-7f3a", 1);
  ::setenv("AWS_EC2_METADATA_DISABLED", "true", 1);
  ::unsetenv("AWS_SESSION_TOKEN");
  Words words{WEED_BINARY,
              "server",
              "-dir=" + directory_.path().string(),
              "-ip=127.0.0.1",
              "-ip.bind=127.0.0.1",
              "-master.peers=none",
              "-master.telemetry=false",
              "-master.volumeSizeLimitMB=256",
              "-volume.max=64",
              "-volume.preStopSeconds=0",
              "-filer.localSocket=" + directory_ / "filer.sock",
              "-s3",
              "-s3.domainName=localhost",
              "-s3.localSocket=" + directory_ / "s3.sock",
              "-s3.port.iceberg=0"};
  const ReservedPort* port = ports_.data();
  for (const char* part : parts)
    for (const char* option : {"port", "port.grpc"})
      words.push_back(fmt::format("-{}.{}={}", part, option, number_of(*port++)));
  return words;
}

void S3Server::wait_until(const std::function<void()>& succeeds) {
  wait_for("SeaweedFS to start", [&] {
    program_.require_no_crash();
    if (!ports_[0].connect()) return false;
    try {
      succeeds();
      return get("s3://test/ready") == "yes";
    } catch (const S3Failure&) {
      return false;
    }
  });
}

void S3Server::restart() {
  program_.restart();
  wait_until([] {});
}

Words S3Server::store_options(const std::string& prefix) const {
  return {"--store", "s3://test/" + prefix, "--store-endpoint", endpoint()};
}

std::string S3Server::section(const std::string& name, const std::string& root) const {
  return fmt::format("[source.{}]\nroot = {}\nendpoint = {}\n", name, root, endpoint());
}

void S3Server::put(const std::string& uri, std::string_view bytes) const {
  const auto file = connect(*this)->create(S3Path::parse(uri));
  file->append(bytes);
  file->finish();
}

std::string S3Server::get(const std::string& uri) const {
  const auto service = connect(*this);
  std::string bytes(service->size_of(S3Path::parse(uri)), '\0');
  service->read(S3Path::parse(uri), 0, bytes.size(), bytes.data());
  return bytes;
}

void S3Server::remove(const std::string& uri) const {
  const S3Path path = S3Path::parse(uri);
  connect(*this)->remove(path.bucket, {path.key});
}

size_t S3Server::unfinished_uploads(const std::string& bucket) const {
  return connect(*this)->unfinished_uploads(bucket);
}

std::vector<std::string> S3Server::list(const std::string& uri) const {
  const S3Path path = S3Path::parse(uri);
  std::vector<std::string> uris;
  for (const S3Object& object :
       connect(*this)->list(path.bucket, path.key + "/", S3Service::Depth::all))
    uris.push_back(S3Path{.bucket = path.bucket, .key = object.key}.uri());
  return uris;
}

}  // namespace sidekey::test
