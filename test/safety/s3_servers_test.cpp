// What other S3 servers demand, played by a proxy before a real one.
#include <openssl/evp.h>

#include <algorithm>
#include <atomic>
#include <catch2/catch_test_macros.hpp>

#include "cli/drill/waiting.h"
#include "coordinator/log/etcd_fields.h"
#include "shared/model/limits.h"
#include "shared/source/guarded_sources.h"
#include "shared/store/s3/service.h"
#include "test/cluster/test_cluster.h"
#include "test/support/s3_proxy.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

std::string md5_of(const std::string& bytes) {
  std::array<unsigned char, 16> digest{};
  EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_md5(), nullptr);
  return base64(std::string(digest.begin(), digest.end()));
}

Words on_store(const TemporaryDirectory& directory, const std::string& name,
               const std::string& url) {
  return {"--data", directory / name, "--store", "s3://test/" + name, "--store-endpoint", url};
}

void load_and_index(const Cli& cli, const TemporaryDirectory& directory) {
  cli.ok({"load", "t", write_file(directory / "t.csv", "id,n\n1,5\n2,6\n"), "--key=id"});
  cli.ok({"build", "t", "i=>[n]"});
}

std::optional<S3Failure::Cause> cause_of_failure(const std::function<void()>& call) {
  try {
    call();
  } catch (const S3Failure& failure) {
    return failure.cause();
  }
  return std::nullopt;
}

const Words lookup{"query", "t", "--where=n = 6", "--format=csv"};
const std::string found = "id,n\n2,6\n";

}  // namespace

TEST_CASE("S3: the bucket goes in the path or in the host's name, and deletions carry their MD5") {
  const S3Server server;
  const TemporaryDirectory directory;
  for (const std::string style : {"path", "virtual"}) {
    CAPTURE(style);
    const S3Proxy proxy(server, [](const S3Request& request) -> std::optional<std::string> {
      if (request.head.contains("?delete") && request.header("content-md5") != md5_of(request.body))
        return s3_error(400, "MissingContentMD5");
      return std::nullopt;
    });
    // curl takes every name under localhost for this machine, and asks no resolver.
    const std::string host = "localhost" + proxy.url().substr(proxy.url().rfind(':'));
    const Cli cli(on_store(directory, style, "http://" + host) +
                  Words{"--store-addressing", style});
    load_and_index(cli, directory);
    CHECK(Cli({"--data", directory / style}).run(lookup).out == found);
    cli.ok({"shell", "-e", "DROP TABLE t"});
    CHECK(server.list("s3://test/" + style + "/data").empty());
    CHECK(std::ranges::all_of(proxy.requests(), [&](const S3Request& request) {
      return request.header("host") == (style == "virtual" ? "test." : "") + host;
    }));
  }
}

TEST_CASE("S3: a query and a build sit out half a minute of 503s") {
  const S3Server server;
  const TemporaryDirectory directory;
  std::atomic<bool> is_busy = false;
  const S3Proxy proxy(server, [&](const S3Request& /*request*/) {
    return is_busy ? std::optional(s3_error(503, "SlowDown")) : std::nullopt;
  });
  load_and_index(Cli(on_store(directory, "busy", proxy.url())), directory);
  Sidekey serving({"serve", "--data", directory / "busy", "--listen=127.0.0.1:0"});
  const Cli cli({"--connect", listening_address(serving)});
  cli.ok({"tables"});

  is_busy = true;
  const auto query = cli.start(lookup);
  const auto build = cli.start({"build", "t", "j=>[n],[id]"});
  let_pass(Millis(30'000));
  CHECK(!query->process().poll());
  is_busy = false;
  CHECK(wait_for_exit(*query).out == found);
  CHECK(wait_for_exit(*build).status == 0);
  cli.ok({"verify", "t"});
}

TEST_CASE("S3: a key with two slashes in a row is read under that very name") {
  const S3Server server;
  // SeaweedFS keeps real folders, and so cannot hold such a key.
  const S3Proxy proxy(server, [](const S3Request& request) {
    if (request.head.contains("list-type=2"))
      return http_answer(200,
                         "<ListBucketResult><Contents><Key>lake//a</Key><Size>2</Size>"
                         "<ETag>v</ETag></Contents></ListBucketResult>");
    return request.head.starts_with("GET /test/lake//a ") ? http_answer(206, "ok", "ETag: v\r\n")
                                                          : s3_error(404, "NoSuchKey");
  });
  GuardedSources sources(Reach::sections,
                         {{.root = "s3://test/lake", .s3 = {.endpoint = proxy.url()}}});
  const auto files = sources.list("s3://test/lake").value_or(std::vector<OutsideFile>());
  CHECK(sources.open(files.at(0))->read_string(0, 2) == "ok");
}

TEST_CASE("S3: a read gives the bytes that were asked for, or leaves its buffer alone") {
  using enum S3Failure::Cause;
  struct Case {
    Lines answers;  // One for each try.
    std::optional<S3Failure::Cause> cause;
  };
  const std::vector<Case> cases{
      {{http_answer(206, "abcd")}},
      {{"HTTP/1.1 206 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nabcd\r\n0\r\n\r\n"}},
      {{s3_error(503, "SlowDown"), http_answer(206, "abcd")}},
      {{http_answer(206, "abc")}, too_short},
      {{http_answer(200, "the whole object")}, too_short},
      {{http_answer(403, "deny")}, refused},
      {{s3_error(404, "NoSuchBucket")}, no_bucket},
  };
  const S3Server server;
  for (const Case& each : cases) {
    CAPTURE(each.answers);
    const S3Proxy proxy(server, [&, next = size_t{0}](const S3Request& /*request*/) mutable {
      return each.answers.at(next++);
    });
    S3Service service({.endpoint = proxy.url()});
    std::string buffer = "......";
    CHECK(cause_of_failure([&] {
            service.read({.bucket = "test", .key = "a"}, 2, 4, &buffer[1]);
          }) == each.cause);
    CHECK(buffer == (each.cause ? "......" : ".abcd."));
  }
}

TEST_CASE("S3: an upload in parts is whole after a retry, and leaves nothing after a failure") {
  struct Case {
    std::string request;  // Part of the first line of the request that gets the answer, once.
    std::string answer;
    std::optional<S3Failure::Cause> cause;
  };
  const std::vector<Case> cases{
      {"partNumber=1", s3_error(507, "XMinioStorageFull"), S3Failure::Cause::full},
      {"partNumber=3", s3_error(403, "AccessDenied"), S3Failure::Cause::refused},
      // S3 starts to answer a completion before it knows how that will end.
      {"?uploadId=", s3_error(200, "AccessDenied"), S3Failure::Cause::refused},
      {"partNumber=2", s3_error(503, "SlowDown")},
  };
  const S3Server server;
  std::string bytes;
  for (const char letter : {'a', 'b', 'c'}) bytes.append(7 * mebibyte, letter);
  for (const Case& each : cases) {
    CAPTURE(each.request);
    const S3Proxy proxy(server, [&, answered = false](const S3Request& request) mutable {
      const bool answers = request.head.contains(each.request) && !std::exchange(answered, true);
      return answers ? std::optional(each.answer) : std::nullopt;
    });
    const auto service = std::make_shared<S3Service>(S3Settings{.endpoint = proxy.url()});
    CHECK(cause_of_failure([&] {
            const auto file = service->create({.bucket = "test", .key = "up/a"});
            file->append(bytes);
            file->finish();
          }) == each.cause);
    CHECK(server.unfinished_uploads("test") == 0);
    CHECK(server.list("s3://test/up").empty() == each.cause.has_value());
  }
  CHECK((server.get("s3://test/up/a") == bytes));
}

TEST_CASE("S3: a bucket is made in its region, and a key with odd characters can be moved") {
  const S3Server server;
  const S3Proxy proxy(server, [](const S3Request& request) -> std::optional<std::string> {
    if (request.head.starts_with("PUT /far ") && !request.body.contains(">moon-1<"))
      return s3_error(400, "IllegalLocationConstraintException");
    return std::nullopt;
  });
  S3Service service({.endpoint = proxy.url(), .region = "moon-1"});
  service.create_bucket("far");
  CHECK_NOTHROW(service.create_bucket("far"));
  server.put("s3://far/in/p=1%2F2 é+", "moved");
  service.move({.bucket = "far", .key = "in/p=1%2F2 é+"}, {.bucket = "far", .key = "in/plain"});
  CHECK(server.list("s3://far/in") == Lines{"s3://far/in/plain"});
}

TEST_CASE("S3: credentials that are set up and unusable are an error, and nothing is sent") {
  const S3Server server;
  const S3Proxy proxy(server, {});
  const TemporaryDirectory directory;
  write_file(directory / "config",
             "[profile role]\nrole_arn = arn:aws:iam::1:role/r\nsource_profile = keys\n"
             "[profile failing]\ncredential_process = false\n"
             "[profile half]\naws_access_key_id = test-key\n"
             "[profile keys]\naws_access_key_id = test-key\n"
             "aws_secret_access_key = test-secret-7f3a\n");
  const auto create_with = [&](const std::string& variable) {
    return run_program(Words{"-i", "AWS_EC2_METADATA_DISABLED=true", "HOME=" + directory / "",
                             "AWS_CONFIG_FILE=" + directory / "config", variable, binary_path(),
                             "shell", "-e", "create 't', 'f'"} +
                       on_store(directory, "signed", proxy.url()));
  };
  check_failure(create_with("AWS_PROFILE=mistyped"), 1, {"'mistyped' has no keys"});
  check_failure(create_with("AWS_PROFILE=role"), 1, {"role_arn", "credential_process"});
  check_failure(create_with("AWS_PROFILE=failing"), 1, {"'failing' has no keys"});
  check_failure(create_with("AWS_PROFILE=half"), 1, {"'half' has no keys"});
  check_failure(create_with("AWS_ACCESS_KEY_ID=test-key"), 1, {"AWS_SECRET_ACCESS_KEY"});
  check_failure(create_with("AWS_WEB_IDENTITY_TOKEN_FILE=" + directory / "token"), 1,
                {"@instance"});
  CHECK(proxy.requests().empty());

  CHECK(create_with("AWS_PROFILE=keys").status == 0);
  CHECK(std::ranges::all_of(proxy.requests(), [](const S3Request& request) {
    return request.header("authorization").contains("test-key");
  }));
}

}  // namespace sidekey::test
