#include <catch2/catch_test_macros.hpp>

#include "test/support/cli.h"

namespace sidekey::test {

TEST_CASE("a file is loaded, indexed and queried") {
  const TemporaryDirectory directory;
  const Cli cli({"--data", directory / "data"});
  cli.ok({"load", "pets", write_file(directory / "pets.csv", "name,legs\nowl,2\ncat,4\nant,6\n"),
          "--key", "name"});
  cli.ok({"build", "pets", "by_legs=>cf:[legs]"});

  const Outcome found =
      cli.run({"query", "pets", "--where", "legs = 4", "--format", "csv", "--stats"});
  CHECK(found.out == "name,legs\ncat,4\n");
  CHECK(found.err.contains(R"("indexes":["by_legs"])"));
}

}  // namespace sidekey::test
