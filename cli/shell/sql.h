#pragma once

#include "cli/client.h"
#include "cli/row_printer.h"

namespace sidekey {

constexpr std::string_view sql_help =
    R"(  [EXPLAIN] SELECT * | count(*) | column, ... FROM t [WHERE condition] [LIMIT n]
  INSERT INTO t (column, ...) VALUES (value, ...), ...
  CREATE INDEX [IF NOT EXISTS] name USING BLOOM | MINMAX | BITMAP | BTREE ON t (column)
      [WITH (property = value, ...)] [WHERE p = x | p IN (x, ...)]
  SHOW INDEX [name] [ON t]
  UPDATE INDEX name [ON t]
  DROP INDEX [IF EXISTS] name [ON t] [WHERE p = x | p IN (x, ...)]
  DROP TABLE [IF EXISTS] t
)";

void run_sql(Client& client, OutputFormat format, std::string_view text);

}  // namespace sidekey
