// Memory follows the cells that are read, and not the size in which they are stored.
#include <catch2/generators/catch_generators.hpp>
#include <orc/OrcFile.hh>

#include "test/cluster/test_cluster.h"
#include "test/support/duckdb.h"
#include "test/support/memory.h"

namespace sidekey::test {
namespace {

constexpr size_t budget_bytes = 64 * mebibyte;
// As in the shared file.
constexpr size_t rows = 1100;
constexpr size_t cell_bytes = 300'000;

std::string write_orc(const std::string& path, bool has_dictionary) {
  const auto type = orc::Type::buildTypeFromString("struct<s:string>");
  const auto out = orc::writeLocalFile(path);
  orc::WriterOptions options;
  options.setDictionaryKeySizeThreshold(has_dictionary ? 1 : 0);
  const auto writer = orc::createWriter(*type, out.get(), options);
  const auto batch = writer->createRowBatch(rows);
  std::string cell(cell_bytes, 'x');
  auto& texts = dynamic_cast<orc::StringVectorBatch&>(
      *dynamic_cast<orc::StructVectorBatch&>(*batch).fields[0]);
  for (size_t row = 0; row < rows; ++row) {
    texts.data[row] = cell.data();
    texts.length[row] = cell_bytes;
  }
  batch->numElements = texts.numElements = rows;
  writer->add(*batch);
  writer->close();
  return path;
}

}  // namespace

TEST_CASE("a tiny file of one large value in many rows is loaded and queried within the budget") {
  const std::string form = GENERATE("Parquet", "ORC", "ORC with no dictionary");
  const std::string verb = GENERATE("load", "attach");
  CAPTURE(form, verb);
  const Sandbox box;
  const std::string path = box / "file";
  if (form == "Parquet")
    write_file(path, read_file(shared_data("misread/one-big-dictionary-value.parquet")));
  else
    write_orc(path, form == "ORC");
  const std::string config =
      write_file(box / "config", "[source.own]\nroot = " + (box / "") + "\n");
  Sidekey server({"serve", "--data", box / "data", "--listen=127.0.0.1:0", "--config", config,
                  fmt::format("--memory={}MiB", budget_bytes / mebibyte)});
  const Cli cli({"--connect", listening_address(server)});
  const size_t idle_bytes = peak_resident_bytes(server.process().id());

  cli.ok({verb, "t", path});
  CHECK(cli.rows({"query", "t", "--count", "--where=s LIKE '%x'"}).at(0).at("count") == rows);
  CHECK(cli.run({"query", "t", "--format=csv"}).out.size() == 2 + (rows * (cell_bytes + 1)));
  const size_t used_bytes = peak_resident_bytes(server.process().id()) - idle_bytes;
  if (memory_is_measurable) CHECK(used_bytes < 2 * budget_bytes);
}

TEST_CASE("columns whose cells differ in size stay in step") {
  const Sandbox box;
  const std::string select =
      "SELECT i AS id, repeat(chr(97 + (i % 3)::INTEGER), CASE WHEN i % 7 = 0 THEN 400000 ELSE 1 "
      "END) AS a, "
      "CASE WHEN i % 5 > 0 THEN [repeat('b', (i % 2) * 9000), i::VARCHAR] END AS b FROM range(700) "
      "t(i)";
  ask_duckdb(fmt::format("COPY ({}) TO '{}'", select, box / "t.parquet"));
  box.ok({"attach", "t", box / "t.parquet"});
  for (const std::string where : {"id >= 0", "id > 400", "a LIKE 'b%'"}) {
    const Outcome found = box.run({"query", "t", "--format=jsonl", "--where", where});
    write_file(box / "found.jsonl", found.out);
    CHECK(ask_duckdb(fmt::format(
              "WITH w AS (SELECT id, a, b::JSON::VARCHAR FROM ({}) WHERE {}), f AS (FROM '{}') "
              "SELECT (SELECT count(*) FROM (FROM w EXCEPT ALL FROM f)), (SELECT count(*) FROM "
              "(FROM f EXCEPT ALL FROM w))",
              select, where, box / "found.jsonl")) == Lines{"0|0"});
  }
}

}  // namespace sidekey::test
