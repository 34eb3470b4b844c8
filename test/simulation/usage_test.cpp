#include "test/simulation/scene.h"

namespace sidekey::sim {

TEST_CASE("hits count queries and not pages, cost few appends, and outlast a failover") {
  Scene scene;
  scene.build();
  QueryRequest request = query_request(most_rows, 5);
  request.use_index = "by_a";
  const auto query = [&] { scene.client.query(table_name, request); };
  const auto hits = [&] {
    return hits_of(scene.client.call<TableInsight>(GetInsight{.table = table_name}).usage, "by_a");
  };
  int appends = 0;
  scene.auditor.on_entry = [&](const LogEntry& /*entry*/) { ++appends; };
  for (int i = 0; i < 50; ++i) query();
  CHECK(hits() == 50);
  scene.world.sleep(Millis(6000));
  CHECK(appends <= 3);
  scene.crash(*scene.master(), Millis(100));
  CHECK(hits() == 50);

  query();
  scene.terminate(*scene.master(), Millis(100));
  scene.world.sleep(past_the_lease);
  CHECK(hits() == 51);

  query();
  scene.drop();
  scene.build();
  scene.world.sleep(Millis(6000));
  CHECK(hits() == 0);
}

}  // namespace sidekey::sim
