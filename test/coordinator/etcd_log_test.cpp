#include "coordinator/log/etcd_log.h"

#include <boost/json/value.hpp>
#include <catch2/catch_test_macros.hpp>

#include "cli/drill/local_etcd.h"
#include "cli/drill/relay.h"
#include "cli/drill/waiting.h"
#include "coordinator/log/etcd_client.h"
#include "coordinator/log/etcd_fields.h"
#include "coordinator/log/journal.h"
#include "shared/model/limits.h"
#include "shared/store/directory_store.h"

namespace sidekey::test {
namespace {

using Texts = std::vector<std::string>;

std::unique_ptr<Log> log_at(const std::string& url) {
  return open_etcd_log({.urls = {url}}, "/test");
}

void win(Log& log, const std::string& name) {
  wait_for(name + " to win", [&] { return log.campaign(name).won; });
}

Texts slots_from(Log& log, uint64_t first) {
  Texts all;
  for (std::vector<LogSlot> page; !(page = log.read(first)).empty(); first = page.back().number + 1)
    for (LogSlot& slot : page) all.push_back(std::move(slot.bytes));
  return all;
}

uint64_t database_bytes(const LocalEtcd& etcd) {
  const auto status =
      EtcdClient({.urls = {etcd.url()}}, local_patience).post("/v3/maintenance/status", {});
  return std::stoull(std::string(status.at("dbSizeInUse").as_string()));
}

}  // namespace

TEST_CASE("etcd: one leads at a time, and only the leader appends") {
  const LocalEtcd etcd(find_etcd());
  const auto first = log_at(etcd.url());
  const auto second = log_at(etcd.url());
  CHECK(!first->append(1, "before any election"));
  win(*first, "first");

  const Log::Election lost = second->campaign("second");
  CHECK(!lost.won);
  CHECK(lost.master == "first");
  CHECK(!second->append(1, "from the standby"));
  CHECK(first->append(1, "one"));

  first->resign();
  CHECK(second->campaign("second").won);
  CHECK(!first->append(2, "after resigning"));
  CHECK(second->append(2, "two"));
  CHECK(slots_from(*first, 1) == Texts{"one", "two"});
}

TEST_CASE("etcd: the first identity stands, and prefixes keep logs apart") {
  const LocalEtcd etcd(find_etcd());
  const auto log = log_at(etcd.url());
  CHECK(!log->identity());
  CHECK(log->claim_identity("first") == "first");
  CHECK(log->claim_identity("second") == "first");
  win(*log, "master");
  REQUIRE(log->append(1, "one"));

  const auto other = open_etcd_log({.urls = {etcd.url()}}, "/test2");
  CHECK(!other->identity());
  CHECK(other->read(0).empty());
  CHECK(other->campaign("another").won);
}

TEST_CASE("etcd: a repeated append succeeds, and other bytes for the slot do not") {
  const LocalEtcd etcd(find_etcd());
  const auto log = log_at(etcd.url());
  win(*log, "master");
  const std::string bytes("\0\xFF binary", 9);
  CHECK(log->append(1, bytes));
  CHECK(log->append(1, bytes));
  CHECK(!log->append(1, "something else"));
  CHECK(slots_from(*log, 0) == Texts{bytes});
}

TEST_CASE("etcd: the fence stops a deposed master, even by requests that were on their way") {
  const LocalEtcd etcd(find_etcd());
  Relay link(etcd.port());
  const auto deposed = log_at(link.url());
  const auto successor = log_at(etcd.url());
  win(*deposed, "deposed");
  REQUIRE(deposed->append(1, "one"));

  link.cut();
  win(*successor, "successor");
  CHECK_THROWS_AS(deposed->append(2, "late"), Error);
  link.mend();

  CHECK(!deposed->append(2, "late"));
  CHECK(!deposed->confirm_lead());
  deposed->trim(2);
  wait_for("the old master to notice", [&] { return !deposed->leading(); });
  CHECK(successor->append(2, "two"));
  CHECK(slots_from(*successor, 0) == Texts{"one", "two"});
}

TEST_CASE("etcd: the fence of a lost etcd does not open its replacement") {
  LocalEtcd etcd(find_etcd());
  Relay link(etcd.port());
  const auto old_master = log_at(link.url());
  win(*old_master, "old");
  link.cut();
  etcd.destroy();
  etcd.restart();
  // The same steps give the master's key the same revision.
  const auto new_master = log_at(etcd.url());
  win(*new_master, "new");

  CHECK_THROWS_AS(old_master->append(1, "from another life"), Error);
  link.mend();
  CHECK(!old_master->append(1, "from another life"));
  CHECK(!old_master->confirm_lead());
  CHECK(new_master->append(1, "one"));
}

TEST_CASE("etcd: the lead and the log outlast a restart") {
  LocalEtcd etcd(find_etcd());
  const auto log = log_at(etcd.url());
  win(*log, "master");
  REQUIRE(log->append(1, "one"));

  etcd.restart();

  CHECK(log->append(2, "two"));
  CHECK(slots_from(*log, 0) == Texts{"one", "two"});
}

TEST_CASE("etcd: members that are down or hang are passed over") {
  const LocalEtcd etcd(find_etcd());
  const ReservedPort down;
  Relay hanging(etcd.port());
  hanging.cut();
  Relay first_choice(etcd.port());
  const auto log =
      open_etcd_log({.urls = {down.url(), hanging.url(), first_choice.url(), etcd.url()}}, "/test");
  win(*log, "master");
  CHECK(log->append(1, "one"));

  first_choice.cut();
  // The call waits out a whole lease, so the renewals must have moved on by themselves.
  CHECK(log->append(2, "two"));
  CHECK(slots_from(*log, 0) == Texts{"one", "two"});

  CHECK_THROWS_AS(log_at(down.url())->read(0), Error);
}

TEST_CASE("etcd: a log of large entries is read whole, and trimming gives its room back") {
  const LocalEtcd etcd(find_etcd());
  const auto log = log_at(etcd.url());
  win(*log, "master");
  // More than the 4 MiB that one answer may hold.
  constexpr uint64_t slots = 100;
  const std::string entry(64 * kibibyte, 'x');
  for (uint64_t slot = 1; slot <= slots; ++slot) REQUIRE(log->append(slot, entry));
  CHECK(slots_from(*log, 1).size() == slots);
  wait_for("etcd to write them out", [&] { return database_bytes(etcd) > 5 * mebibyte; });

  log->trim(slots);

  REQUIRE(log->read(0).size() == 1);
  CHECK(log->read(0)[0].number == slots);
  // etcd counts pages as free only at a later write.
  uint64_t next = slots + 1;
  wait_for("etcd to shrink",
           [&] { return log->append(next++, "small") && database_bytes(etcd) < mebibyte; });
}

TEST_CASE("etcd: a master answers a challenge by itself, and only a silent one is deposed") {
  const LocalEtcd etcd(find_etcd());
  auto master = log_at(etcd.url());
  win(*master, "master");
  const auto standby = log_at(etcd.url());
  REQUIRE(standby->campaign("standby").master == "master");
  CHECK(!standby->depose_silent_master());

  standby->challenge_master();
  EtcdClient observer({.urls = {etcd.url()}}, Millis(5000));
  wait_for("the answer", [&] {
    const boost::json::object all = observer.post(
        "/v3/kv/range", {{"key", base64("/")}, {"range_end", base64("0")}, {"keys_only", true}});
    return std::ranges::none_of(all.at("kvs").as_array(), [](const boost::json::value& pair) {
      return bytes_in(pair, "key").ends_with("/challenge");
    });
  });
  CHECK(!standby->depose_silent_master());
  CHECK(master->append(1, "still the master's"));

  // It stops renewing and answering, and does not resign.
  master.reset();
  standby->challenge_master();
  standby->depose_silent_master();
  CHECK(standby->campaign("standby").won);
}

TEST_CASE("etcd: an entry larger than etcd takes is cut into slots, and a standby replays it") {
  const LocalEtcd etcd(find_etcd());
  const TemporaryDirectory directory;
  DirectoryStore store(directory.path());
  const SystemClock clock;
  const auto master_log = log_at(etcd.url());
  Journal master(*master_log, store, clock, "cluster");
  master.catch_up();
  win(*master_log, "master");
  const std::string spec(3 * mebibyte, 's');
  master.propose(StartJob{.job = {.id = 1, .spec = spec}});
  REQUIRE(master.flush());

  const auto standby_log = log_at(etcd.url());
  CHECK(standby_log->read(1).at(0).bytes.size() < 65 * kibibyte);
  Journal standby(*standby_log, store, clock, "another");
  standby.catch_up();
  CHECK((standby.state().jobs.at(1).spec == spec));
}

}  // namespace sidekey::test
