// What other S3 servers demand, played by a proxy before a real one.
#include <openssl/evp.h>

#include <algorithm>
#include <atomic>
#include <catch2/catch_test_macros.hpp>

#include "cli/drill/waiting.h"
#include "coordinator/log/etcd_fields.h"
#include "shared/source/guarded_sources.h"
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
