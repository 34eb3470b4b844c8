#include "test/support/awkward_table.h"

#include <algorithm>
#include <random>

#include "shared/model/hbase_bytes.h"

namespace sidekey::test {
namespace {

using namespace std::string_literals;

// Values ascend, with a blank between them, or `=` between equal ones. Those marked `~` are only
// literals. Cells are spelt as sidekey prints them.
struct Ladder {
  std::string name;
  std::string type;
  bool quoted;
  std::string values;
};

std::vector<Ladder> ladders() {
  const std::string nines(36, '9');
  return {
      {"text", "STRING", true,
       " \0 \0\0 \1 \1\0 \1\1 \2 A a a\0 a\0b a\1 ~aa ab abc a\xFF b bc c it's é \xFE \xFF \xFF\0 "
       "\xFF\xFF ~\xFF\xFF\xFF"s},
      {"tail", "STRING", true, " \0 b bc c \xFF"s},
      {"letter", "CHAR", true, "~ \0 \1 A a ~ab z é 😀"s},
      {"byte", "BYTE", false, "~-129 -128 -17 -16 -1 0=~-0=~0.0 ~0.5 1 127 ~128 ~256"},
      {"short", "SHORT", false, "~-65536 -32768 -257 -256 -1 0 223 224 255 256 32767 ~65535"},
      {"int", "INTEGER", false,
       "~-2147483649 -2147483648 -65537 -65536 ~-2.5 -2 0 2 ~2.5 3 65535 65536 16777216 2147483647 "
       "~4294967296"},
      {"long", "LONG", false,
       "~-1e40 ~-9223372036854775809 -9223372036854775808 -9223372036854775807 -4294967297 -1 0 "
       "9007199254740992 9007199254740993 9223372036854775806 9223372036854775807 "
       "~9223372036854775808 ~1e40"},
      {"float", "FLOAT", true,
       "-Infinity ~-1e39 -1.5 -0=0=~0.0 ~1e-50 0.25 1=~1.00000001 1.1 8388608 ~1e39 Infinity NaN"},
      {"double", "DOUBLE", true,
       "-Infinity -1.7976931348623157e+308 -1 -5e-324 -0=0=~-0.0 5e-324 2.2250738585072014e-308 "
       "0.1 1 1.0000000000000002 ~2 1.7976931348623157e+308 Infinity NaN"},
      {"money", "DECIMAL(18,2)", false,
       "~-1e16 -9999999999999999.99 -1.00=~-1 -0.01 ~-0.001 0.00 ~0.005 0.01 2.50=~2.5 "
       "9999999999999999.99 ~1e16"},
      {"huge", "DECIMAL(38,2)", false,
       "~-1e50 -" + nines + ".99 -184467440737095516.16 -0.01 ~-0.001 0.00 0.01 ~0.011 2.56 " +
           "184467440737095516.16 " + nines + ".99 ~1e36 ~1e50"},
      {"flag", "BOOLEAN", false, "false true"},
      {"day", "DATE", true,
       "0001-01-01 1969-12-31 ~1969-12-31T12:00 1970-01-01=~1970-01-01T00:00 2000-02-29 "
       "9999-12-31"},
      {"time", "TIMESTAMP", true,
       "0001-01-01_00:00:00 1969-12-31_23:59:59.999999 ~1969-12-31_23:59:59.9999995 "
       "1970-01-01_00:00:00=~1970-01-01 1970-01-01_00:00:00.000001 9999-12-31_23:59:59.999999"},
      {"instant", "TIMESTAMPTZ", true,
       "-infinity -0044-03-15_00:00:00+00:00 "
       "1970-01-01_00:00:00+00:00=~1970-01-01T05:30+0530=~1970-01-01 "
       "~1970-01-01_00:00:00.0000005Z 10000-01-01_00:00:00+00:00 infinity"},
      {"clock", "TIME", true, "00:00:00=~00:00 ~00:00:00.0000001 09:30:00 09:30:00.25 24:00:00"},
      {"span", "INTERVAL", true,
       "-1_month=-30_days -00:00:00.000000001 00:00:00=~P0D ~5_seconds 1_day=~24:00:00 "
       "1_month_-00:00:01 1_month=30_days=~720_hours 1_month_00:00:00.5 100_years"},
      {"uuid", "UUID", true,
       "00000000-0000-0000-0000-000000000000 00000000-0100-0000-0000-000000000000 "
       "~7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF 80000000-0000-0000-0000-000000000000 "
       "ffffffff-ffff-ffff-ffff-ffffffffffff"},
      {"blob", "BINARY", true, R"( \x00 \x00\x00 \x01 ~\x02 \x5Cx41 a=~\x61 a\x00 \xFF \xFF\xFF)"},
      // The last two are text that is compared with numbers.
      {"digits", "STRING", false,
       "~-1e10 -2147483648 -7=-007 0=-0=00 ~0.5 7=007=+7=7.0 10 1000=1e3 2147483647 ~4294967296"},
      {"reading", "STRING", false,
       "~-1e400 -1e300 -0.1 ~-1e-400 0=-0.0 ~1e-400 0.1=0.10=.1 0.10000000000000000001 "
       "9007199254740992 ~9007199254740992.5 9007199254740993 1e300 ~1e400"},
  };
}

AwkwardColumn fill(const Ladder& ladder, size_t rows, std::mt19937& random) {
  AwkwardColumn column{.name = ladder.name, .type = ladder.type, .quoted = ladder.quoted};
  std::vector<RankedValue> storable{{.rank = missing_rank}};
  int rank = 0;
  for (const std::string& rung : split(ladder.values, ' ')) {
    for (std::string text : split(rung + '=', '=')) {
      std::ranges::replace(text, '_', ' ');
      const bool literal_only = text.starts_with('~');
      const RankedValue value{.text = text.substr(literal_only ? 1 : 0), .rank = rank};
      if (!literal_only) storable.push_back(value);
      // A command line cannot hold a NUL.
      if (!text.contains('\0')) column.literals.push_back(value);
    }
    ++rank;
  }
  for (size_t row = 0; row < rows; ++row)
    column.cells.push_back(storable[random() % storable.size()]);
  return column;
}

}  // namespace

AwkwardTable::AwkwardTable(const Sandbox& sandbox, size_t rows, uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<TextColumn> file{{.name = "id"}};
  for (size_t row = 0; row < rows; ++row) file[0].cells.emplace_back(id(row));
  Words load{"load", "t", sandbox / "t.parquet", "--key", "id"};
  for (const Ladder& ladder : ladders()) {
    const AwkwardColumn& column = columns_.emplace_back(fill(ladder, rows, random));
    file.push_back({.name = column.name});
    for (size_t row = 0; row < rows; ++row) {
      Text cell = column.cell(row);
      if (cell && column.type == "BINARY") cell = expand_escapes(*cell).bytes;
      file.back().cells.push_back(std::move(cell));
    }
    load.push_back("--types=" + column.name + "=" + column.type);
  }
  write_parquet(sandbox / "t.parquet", file);
  sandbox.ok(load);
}

std::string AwkwardTable::id(size_t row) { return fmt::format("{:0{}}", row, id_size); }

const AwkwardColumn& AwkwardTable::column(const std::string& name) const {
  return columns_.at(std::ranges::find(columns_, name, &AwkwardColumn::name) - columns_.begin());
}

std::string AwkwardTable::csv_line(size_t row, const Words& names) const {
  std::string line = id(row);
  for (const std::string& name : names) {
    const Text cell = column(name).cell(row);
    line += ',' + (cell == "" ? R"("")" : cell.value_or(""));
  }
  return line;
}

}  // namespace sidekey::test
