#include <catch2/catch_test_macros.hpp>

#include "coordinator/log/etcd_client.h"
#include "test/cluster/orders.h"
#include "test/support/sandbox.h"

namespace sidekey::test {
namespace {

const std::string password = "s3cret, \"quoted\"";

// Wants a client certificate and a password, and lets `sidekey` use its prefix alone.
class GuardedEtcd : public TemporaryDirectory {
 public:
  GuardedEtcd() {
    make_certificate("ca", "/CN=authority", {});
    make_certificate("other-ca", "/CN=another", {});
    // With a common name, the gateway would refuse it once there are users.
    make_certificate("member", "/O=sidekey",
                     {"-CA", *this / "ca.crt", "-CAkey", *this / "ca.key", "-addext",
                      "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"});
    program_.emplace(
        "etcd",
        Words{"/usr/bin/env", "-i", find_etcd(), "--name=t", "--data-dir=" + *this / "etcd",
              "--listen-client-urls=" + url(), "--advertise-client-urls=" + url(),
              "--listen-peer-urls=" + peer_.url(), "--initial-advertise-peer-urls=" + peer_.url(),
              "--initial-cluster=t=" + peer_.url(), "--heartbeat-interval=10",
              "--election-timeout=100", "--bcrypt-cost=4", "--client-cert-auth",
              "--trusted-ca-file=" + *this / "ca.crt", "--cert-file=" + *this / "member.crt",
              "--key-file=" + *this / "member.key"},
        path());
    wait_for("etcd to start", [&] { return control({"endpoint", "health"}) == 0; });
    for (const Words& step :
         {Words{"user", "add", "root:root-password"}, Words{"user", "grant-role", "root", "root"},
          Words{"user", "add", "sidekey:" + password}, Words{"role", "add", "sidekey"},
          Words{"role", "grant-permission", "sidekey", "--prefix", "readwrite", "/sidekey/"},
          Words{"user", "grant-role", "sidekey", "sidekey"}, Words{"auth", "enable"}})
      REQUIRE(control(step) == 0);
  }

  [[nodiscard]] std::string url() const { return "https://" + port_.address(); }
  [[nodiscard]] EtcdAccess access() const {
    return {.urls = {url()},
            .authority_file = *this / "ca.crt",
            .certificate_file = *this / "member.crt",
            .key_file = *this / "member.key",
            .user = "sidekey",
            .password = password};
  }
  [[nodiscard]] int control(const Words& words) const {
    return run_program(Words{"-i", find_etcd().replace_filename("etcdctl"), "--endpoints=" + url(),
                             "--cacert=" + *this / "ca.crt", "--cert=" + *this / "member.crt",
                             "--key=" + *this / "member.key"} +
                       words)
        .status;
  }

 private:
  void make_certificate(const std::string& name, const std::string& subject,
                        const Words& more) const {
    REQUIRE(
        run_program(Words{find_etcd().replace_filename("openssl"), "req", "-x509", "-newkey", "ec",
                          "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-subj", subject,
                          "-keyout", *this / (name + ".key"), "-out", *this / (name + ".crt")} +
                    more)
            .status == 0);
  }

  ReservedPort port_;
  ReservedPort peer_;
  std::optional<Program> program_;
};

std::string problem_with(const EtcdAccess& access) {
  try {
    EtcdClient(access, local_patience).post("/v3/kv/range", {{"key", "L3NpZGVrZXkveA=="}});
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("etcd access: a coordinator works over TLS as a user, and logs in again") {
  const GuardedEtcd etcd;
  Sidekey server({"serve", "--store", etcd / "store", "--listen=127.0.0.1:0", "--etcd", etcd.url(),
                  "--etcd-ca", etcd / "ca.crt", "--etcd-cert", etcd / "member.crt", "--etcd-key",
                  etcd / "member.key", "--etcd-user=sidekey", "--etcd-password-file",
                  write_file(etcd / "password", password + "\n")});
  const Cli cli({"--connect", listening_address(server)});
  load_orders(cli);

  // That ends every session, as their time running out would.
  REQUIRE(etcd.control({"--user=root:root-password", "auth", "disable"}) == 0);
  REQUIRE(etcd.control({"auth", "enable"}) == 0);
  cli.ok(full_speed_build());
  check_index(cli);
  CHECK(!server.err_so_far().contains("s3cret"));
}

TEST_CASE("etcd access: what is wrong with a credential is named, and no password is") {
  const GuardedEtcd etcd;
  const auto with = [&](auto EtcdAccess::* field, const std::string& value) {
    EtcdAccess access = etcd.access();
    access.*field = {value};
    return problem_with(access);
  };
  CHECK(problem_with(etcd.access()).empty());
  CHECK(with(&EtcdAccess::authority_file, etcd / "other-ca.crt").contains("verify failed"));
  CHECK(with(&EtcdAccess::authority_file, etcd / "absent").contains("cannot use"));
  CHECK(with(&EtcdAccess::urls, "https://localhost" + etcd.url().substr(etcd.url().rfind(':')))
            .contains("verify failed"));
  CHECK(with(&EtcdAccess::urls, "http://127.0.0.1:1").contains("need https://"));
  CHECK(with(&EtcdAccess::certificate_file, "").contains("does not answer"));
  CHECK(with(&EtcdAccess::user, "").contains("without " SETTING("etcd-user")));
  const std::string refused = with(&EtcdAccess::password, "mistyped");
  CHECK(refused.contains("invalid user ID or password"));
  CHECK(!refused.contains("mistyped"));

  const Outcome in_url = Sidekey({"coordinator", "--store", etcd / "store", "--listen=127.0.0.1:0",
                                  "--etcd=http://me:s3cret,more@127.0.0.1:1"})
                             .wait();
  check_failure(in_url, 2, {"--etcd-user"});
  CHECK(!in_url.err.contains("s3cret"));
}

}  // namespace sidekey::test
