#include "test/values/random_values.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <functional>

namespace sidekey::test {
namespace {

class Maker {
 public:
  Maker(size_t rows, std::mt19937_64& random) : rows_(rows), random_(random) {}

  // Numbers of every magnitude are about as likely.
  int64_t integer(unsigned bits) {
    return static_cast<int64_t>(random_()) >> (64 - bits + below(bits));
  }
  uint64_t below(uint64_t end) { return random_() % end; }

  std::string digits(size_t count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('0' + below(10));
    return text;
  }

  std::string text() {
    // A spreadsheet's own `'` cannot be told from one that a cell has before a formula's mark.
    constexpr std::array pieces{"a",  "Z",  "7",  " ",  ",",    ";",  "it''s",
                                "\"", "\n", "\r", "\t", "\x1B", "\\", "\\x41",
                                "%",  "_",  "=",  "-",  "é",    "😀", "\u0085"};
    std::string chosen;
    for (uint64_t count = 1 + below(5); count > 0; --count)
      chosen += pieces.at(below(pieces.size()));
    return "'" + chosen + "'";
  }

  std::string bytes(size_t count) {
    std::string hex;
    for (size_t i = 0; i < count; ++i)
      hex += fmt::format("{:02x}", below(below(2) == 0 ? 128 : 256));
    return hex;
  }

  void add(const std::string& type, const std::string& duckdb_type,
           const std::vector<std::string>& extremes, const std::function<std::string()>& make) {
    RandomColumn& column =
        columns.emplace_back(fmt::format("c{}", columns.size()), type, duckdb_type);
    column.values.emplace_back("NULL");
    for (const std::string& extreme : extremes) column.values.push_back("'" + extreme + "'");
    while (column.values.size() < rows_) column.values.push_back(make());
  }

  std::vector<RandomColumn> columns;

 private:
  size_t rows_;
  std::mt19937_64& random_;
};

void add_numbers(Maker& make, std::mt19937_64& random) {
  const auto whole = [&](unsigned bits) {
    return [&make, bits] { return fmt::format("'{}'", make.integer(bits)); };
  };
  make.add("BYTE", "TINYINT", {"-128", "127"}, whole(8));
  make.add("SHORT", "SMALLINT", {"-32768", "32767"}, whole(16));
  make.add("INTEGER", "INTEGER", {"-2147483648", "2147483647"}, whole(32));
  make.add("LONG", "BIGINT", {"-9223372036854775808", "9223372036854775807"}, whole(64));
  make.add(
      "FLOAT", "FLOAT", {"NaN", "inf", "-inf", "-0.0", "1.1", "1e-45", "3.4028235e38", "16777216"},
      [&] { return fmt::format("'{}'", std::bit_cast<float>(static_cast<uint32_t>(random()))); });
  make.add("DOUBLE", "DOUBLE",
           {"NaN", "inf", "-inf", "-0.0", "0.1", "5e-324", "1.7976931348623157e308"},
           [&] { return fmt::format("'{}'", std::bit_cast<double>(random())); });
  for (const auto& [precision, scale] : {std::pair(18, 3), std::pair(38, 10)}) {
    const std::string type = fmt::format("DECIMAL({},{})", precision, scale);
    const std::string most = std::string(precision - scale, '9') + "." + std::string(scale, '9');
    const size_t whole_digits = precision - scale;
    const size_t fraction_digits = scale;
    make.add(type, type, {most, "-" + most, "0"}, [&] {
      return fmt::format("'{}{}.{}'", make.below(2) == 0 ? "-" : "",
                         make.digits(1 + make.below(whole_digits)), make.digits(fraction_digits));
    });
  }
  make.add("BOOLEAN", "BOOLEAN", {}, [&] { return make.below(2) == 0 ? "true" : "false"; });
}

void add_times(Maker& make) {
  const std::vector<std::string> far{"infinity",        "-infinity",   "0001-01-01", "9999-12-31",
                                     "0044-03-15 (BC)", "10000-01-01", "1582-10-10"};
  const auto microseconds = [&] {
    return fmt::format("make_timestamp({}::BIGINT)", make.integer(63));
  };
  make.add("DATE", "DATE", far,
           [&] { return fmt::format("DATE '1970-01-01' + ({})", make.integer(31)); });
  make.add("TIMESTAMP", "TIMESTAMP", far, microseconds);
  make.add("TIMESTAMPTZ", "TIMESTAMP WITH TIME ZONE",
           {"infinity", "2024-10-27 02:30:00+02", "0001-01-01 00:00:00+14"}, microseconds);
  make.add("TIMESTAMP(9)", "TIMESTAMP_NS", {"1969-12-31 23:59:59.999999999"},
           [&] { return fmt::format("make_timestamp_ns({}::BIGINT)", make.integer(63)); });
  make.add("TIME", "TIME", {"00:00:00", "24:00:00", "23:59:59.999999"}, [&] {
    return fmt::format("'{:02}:{:02}:{:02}.{}'", make.below(24), make.below(60), make.below(60),
                       make.digits(1 + make.below(6)));
  });
  make.add("INTERVAL", "INTERVAL", {"0 seconds", "1 month", "30 days", "720 hours", "1 year 1 day"},
           [&] {
             return fmt::format("'{} months {} days {} milliseconds'",
                                make.below(2) * make.below(3000),
                                make.below(2) * make.below(100'000), make.below(4'000'000'000));
           });
}

}  // namespace

std::vector<RandomColumn> random_columns(size_t rows, std::mt19937_64& random) {
  Maker make(rows, random);
  add_numbers(make, random);
  add_times(make);
  make.add("STRING", "VARCHAR", {"", "NULL", "007"}, [&] { return make.text(); });
  make.add("BINARY", "BLOB", {"", R"(\x5Cx41)", R"(\x27\x22\x00\xFF)"},
           [&] { return fmt::format("unhex('{}')", make.bytes(1 + make.below(12))); });
  make.add("UUID", "UUID",
           {"00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff"},
           [&] { return fmt::format("'{}'", make.bytes(16)); });
  return std::move(make.columns);
}

}  // namespace sidekey::test
