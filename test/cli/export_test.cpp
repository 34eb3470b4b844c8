#include <catch2/catch_test_macros.hpp>
#include <map>

#include "test/support/parquet.h"
#include "test/support/sandbox.h"
#include "test/support/stock_rocksdb.h"

namespace sidekey::test {

using namespace std::string_literals;

TEST_CASE("stock RocksDB ingests an export and iterates the right entries") {
  // Each number, with its bytes in a key. They are spelt out because others' programs read them.
  const std::vector<std::pair<std::string, std::string>> numbers{
      {"", "\0"s},       {"-300", "\1\x06\xFE\xD4"}, {"-16", "\1\x08"},          {"0", "\1\x18"},
      {"223", "\1\xF7"}, {"224", "\1\xF8\xE0"},      {"65537", "\1\xFA\1\0\1"s},
  };
  std::string csv = "id,city,n,note\n";
  std::map<std::string, std::string> expected;
  for (size_t i = 0; i < 20'000; ++i) {
    const std::string id = fmt::format("row{}", i);
    const std::string city = i % 11 == 0 ? "" : fmt::format("{:c}ton", 'a' + (i % 26));
    const auto& [number, number_bytes] = numbers[i % numbers.size()];
    const std::string note(i % 5, 'z');
    csv += fmt::format("{},{},{},{}\n", id, city, number, note);
    expected[fmt::format("{}{}{}", city.empty() ? "\0"s : '\1' + city + '\0', number_bytes, id)] =
        note.empty() ? "\0"s : static_cast<char>(note.size() + 2) + note;
  }
  const Sandbox sandbox;
  sandbox.load_csv("t", csv, {"--key", "id"});
  sandbox.ok({"build", "t", "i=>cf:[city],[n]", "--covered", "i=>cf:[note]", "--split-keys",
              R"(i=>[\x01h,\x01p])"});

  CHECK(sandbox.rows({"export", "t", "i", sandbox / "out"}).size() == 3);
  const bool same = ingest_directory(sandbox / "out") == Entries(expected.begin(), expected.end());
  CHECK(same);
  check_failure(sandbox.run({"export", "t", "i", sandbox / "out"}), 1, {"is in the way"});
}

TEST_CASE("a Parquet export holds an index's columns in their own types") {
  const Sandbox sandbox;
  sandbox.load_csv("t",
                   "id,n,price,ratio,day,fine,note,other\n"
                   "x,5,1.50,0.25,2024-02-29,true,\"\",1\n"
                   "y,-7,-0.01,,1969-12-31,false,é,2\n"
                   "z,,,-3,,,,3\n",
                   {"--key", "id", "--types", "n=SHORT"});
  sandbox.ok({"build", "t", "i=>cf:[n]", "--covered", "i=>cf:[price],[ratio],[day],[fine],[note]"});
  sandbox.ok({"export", "t", "i", sandbox / "out", "--as", "parquet"});

  Lines found;
  for (const auto& [name, type, cells] : read_parquet(sandbox / "out/000001.parquet")) {
    found.push_back(fmt::format("{} {}:", name, type));
    for (const Text& cell : cells) found.back() += " " + cell.value_or("null");
  }
  CHECK(found == Lines{"n int16: null -7 5", "price decimal128(18, 2): null -0.01 1.50",
                       "ratio double: -3 null 0.25", "day date32[day]: null 1969-12-31 2024-02-29",
                       "fine bool: null false true", "note string: null é ", "_row string: z y x"});
}

}  // namespace sidekey::test
