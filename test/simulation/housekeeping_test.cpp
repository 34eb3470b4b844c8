#include "shared/codec/wire.h"
#include "shared/rpc/job_requests.h"
#include "test/simulation/scene.h"

namespace sidekey::sim {
namespace {

void create_table(Scene& scene, const std::string& name) {
  const CreateTable create{.families = {{.name = "cf"}}};
  REQUIRE(scene.client.run({.kind = "alter", .table = name, .request = encode(Alteration(create))})
              .state == JobState::done);
}

}  // namespace

TEST_CASE("one more table among many writes little to the store, and a recovery still finds it") {
  Scene scene;
  constexpr int tables = 300;
  for (int number = 0; number < tables; ++number) create_table(scene, fmt::format("t{}", number));
  const size_t snapshot_bytes = scene.disk.bytes(scene.disk.names("snapshots").back())->size();

  size_t bytes_written = 0;
  std::set<std::string> seen;
  const auto count_new_files = [&] {
    for (const char* folder : {"snapshots", "entries"})
      for (const std::string& name : scene.disk.names(folder))
        if (seen.insert(name).second) bytes_written += scene.disk.bytes(name)->size();
  };
  count_new_files();
  bytes_written = 0;
  constexpr size_t more = 100;
  for (size_t number = 0; number < more || scene.disk.names("entries").empty(); ++number) {
    create_table(scene, fmt::format("more{}", number));
    count_new_files();
  }
  CHECK(bytes_written / more < snapshot_bytes / 10);

  const std::string catalog = encode(scene.auditor.state().catalog.tables.rbegin()->second);
  const size_t count = scene.auditor.state().catalog.tables.size();
  scene.recover();
  CHECK(scene.auditor.state().catalog.tables.size() == count);
  CHECK(encode(scene.auditor.state().catalog.tables.rbegin()->second) == catalog);
}

TEST_CASE("a recovery refuses a store that has lost an addendum from the middle") {
  Scene scene;
  for (int number = 0; scene.disk.names("entries").size() < 3; ++number)
    create_table(scene, fmt::format("t{}", number));
  scene.disk.lose(scene.disk.names("entries")[1]);
  CHECK(refusal_of([&] { scene.recover(); }).contains("has lost the file in entries/"));
}

TEST_CASE("dead files go without the store being listed, and an idle master lists it rarely") {
  Scene scene;
  scene.world.deadline = Millis(3'000'000);
  int listings = 0;
  scene.world.on_step = [&](Process& /*any*/, std::string_view call, std::string_view folder) {
    if (call == "list" && folder == "data") ++listings;
  };
  scene.build();
  scene.drop();
  CHECK(scene.auditor.litter().empty());
  CHECK(listings == 0);
  scene.world.sleep(Millis(1'000'000));
  CHECK(listings < 15);
}

TEST_CASE("a master goes on granting and answering while the store keeps it waiting") {
  const std::string call = GENERATE("put", "remove");
  Scene scene;
  constexpr Millis hang{60'000};
  scene.at_call(call, "", [&](Process& /*master*/) { scene.world.sleep(hang); });
  const Millis start = scene.world.now();
  scene.build();
  REQUIRE(scene.struck);
  scene.build("by_b");
  scene.expect_exact();
  CHECK(scene.world.now() - start < hang / 4);
  CHECK(scene.auditor.state().epoch.term == 1);
  scene.world.sleep(hang);
  scene.check_at_rest();
}

}  // namespace sidekey::sim
