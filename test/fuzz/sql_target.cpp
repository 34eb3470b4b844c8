// SQL statements. What follows a form feed is a parameter.
#include <algorithm>
#include <ranges>

#include "client/advice/spec_text.h"
#include "client/answers.h"
#include "indexes/zones/properties.h"
#include "query/sql/parser.h"
#include "shared/codec/wire.h"
#include "shared/model/cell_codec.h"
#include "shared/model/schema.h"
#include "test/fuzz/query_check.h"
#include "test/fuzz/sample.h"
#include "test/fuzz/target.h"

namespace sidekey::fuzz {
namespace {

void check_insert(const Write& write) {
  size_t cells = 0;
  for (ByteReader in(write.values); !in.empty(); ++cells) read_cell(in, Form::bytes);
  invariant(cells > 0 && cells % write.columns.size() == 0, "an INSERT has whole rows");
}

void check_creation(const CreateZoneIndex& create) {
  const Properties settled = settle_properties(create.kind, create.properties);
  invariant(settle_properties(create.kind, settled) == settled, "settled properties stay so");
}

void take_sql_input(unsigned choice, std::string_view input) {
  const std::string_view text = input.substr(0, input.find('\f'));
  std::vector<Literal> parameters;
  for (const auto piece : input | std::views::split('\f') | std::views::drop(1)) {
    const std::string_view value(piece);
    parameters.push_back({.text = std::string(value),
                          .kind = Number::parse(value) ? TypeKind::decimal : TypeKind::string});
  }
  const SqlStatement statement = parse_statement(text, parameters);
  if (const auto* select = std::get_if<Select>(&statement)) {
    // As a worker gets it.
    QueryRequest sent;
    must_succeed([&] { sent = decode<QueryRequest>(encode(request_for(*select))); });
    check_query(sample_table(choice), sent);
  } else if (const auto* insert = std::get_if<Insert>(&statement)) {
    must_succeed([&] { check_insert(insert->write); });
  } else if (const auto* create = std::get_if<CreateIndex>(&statement)) {
    must_succeed([&] { check_creation(create->index); });
  }
}

std::vector<std::string> sql_seeds() {
  auto seeds = for_each_column([](const std::string& name, const std::string& value) {
    return fmt::format("0SELECT b FROM t WHERE ({0}:{1} = '{2}' OR {0}:{1} < '{2}')",
                       family_of(name), spelled(qualifier_of(name)), value);
  });
  seeds.insert(
      seeds.end(),
      {
          "0SELECT * FROM t WHERE i BETWEEN -16 AND 223.5 AND cf:s LIKE 'a%_' LIMIT 3",
          "0EXPLAIN SELECT count(*) FROM t WHERE NOT (d >= 0 OR l IN (1, 9223372036854775807))",
          R"x(1SELECT _row, x:"a ""b]" FROM t WHERE _row >= '12' AND n = 7 AND w <> 1e-10)x",
          "2EXPLAIN SELECT i, f FROM t WHERE _row < 'ab,20' AND i = 0 AND cf:s IS NULL AND b > 0",
          "3SELECT cf:new FROM t WHERE day = DATE '2024-02-29' AND y = true AND m NOT IN (2.5, 0)",
          "0SELECT * FROM t WHERE t < TIMESTAMP '2024-02-29T12:00:00.5' OR ns IS NOT NULL",
          "0SELECT c FROM t WHERE f = 'NaN' OR cf:s NOT LIKE ? OR n <= ? LIMIT ?\fé%\f0.1\f5",
          "0SELECT c FROM t WHERE cf:s LIKE '%Need_e%' OR (cf:s LIKE 'aaaaaa%' AND cf:s != 'b')",
          "0SHOW INDEX i ON t",
          "0UPDATE INDEX i",
          "0DROP INDEX IF EXISTS i ON t WHERE p = 1",
          "0DROP TABLE t",
          "0INSERT INTO t (a, cf:b) VALUES (1, 'it''s'), (NULL, DATE '2000-01-01')",
          "0CREATE INDEX IF NOT EXISTS i USING BLOOM ON t (cf:s) WITH (bloom.fpp = '0.1')",
          "0CREATE INDEX i USING MINMAX ON t (a) WITH (level = [partition]) WHERE p IN (1, 2)",
          "0CREATE INDEX i USING BTREE ON db.t (a) WITH (autoload = false) WHERE p = 'x'",
      });
  return seeds;
}

}  // namespace

const Target sql_target{.name = "sql", .take = take_sql_input, .seeds = sql_seeds};

}  // namespace sidekey::fuzz
