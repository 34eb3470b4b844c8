#include "cli/shell/sql_grammar.h"

#include "cli/select.h"
#include "indexes/zones/properties.h"
#include "query/condition_parser.h"
#include "query/literal.h"
#include "shared/base/text.h"
#include "shared/model/cell_codec.h"

namespace sidekey {
namespace {

// In either kind of quotes, or bare.
std::string read_text(Scanner& in, std::string_view what) {
  if (auto text = in.accept_quoted('\'')) return std::move(*text);
  return in.name(what, ".+-:");
}

IndexKind read_kind(Scanner& in) {
  for (const IndexKind kind :
       {IndexKind::bloom, IndexKind::minmax, IndexKind::bitmap, IndexKind::btree})
    if (in.accept_keyword(kind_name(kind))) return kind;
  in.fail_here("expected BLOOM, MINMAX, BITMAP or BTREE");
}

Properties read_properties(Scanner& in, IndexKind kind) {
  Properties properties;
  in.expect("(");
  for (bool more = true; more && !in.next_is(")"); more = in.accept(",")) {
    const size_t place = in.position();
    std::string name = read_text(in, "a property");
    in.expect("=");
    const bool bracketed = in.accept("[");
    if (!properties.emplace(name, read_text(in, "a value")).second)
      in.fail_at(place, fmt::format("{} is given twice", quote(name)));
    if (bracketed && !in.accept("]"))
      in.fail_here("expected ']', since a property takes one value");
    in.blame(place, [&] { settle_properties(kind, properties); });
  }
  in.expect(")");
  return properties;
}

std::string read_partition_value(Scanner& in) {
  if (auto typed = accept_typed_literal(in)) return std::move(typed->text);
  return read_text(in, "a partition's value");
}

}  // namespace

std::string read_index_name(Scanner& in) { return in.name("an index", "-."); }

PartitionFilter read_partitions(Scanner& in) {
  if (!in.accept_keyword("WHERE")) return {};
  PartitionFilter filter{.column = read_column_name(in)};
  if (in.accept("=")) {
    filter.values.push_back(read_partition_value(in));
    return filter;
  }
  if (!in.accept_keyword("IN"))
    in.fail_here("expected = or IN, since WHERE only names partitions here");
  in.expect("(");
  for (bool more = true; more; more = in.accept(",")) {
    if (filter.values.size() == condition_terms_max)
      refuse("an IN list takes at most {} values", condition_terms_max);
    filter.values.push_back(read_partition_value(in));
  }
  in.expect(")");
  return filter;
}

IndexCreation read_create_index(Scanner& in) {
  in.expect_keyword("INDEX");
  CreateZoneIndex create{.if_not_exists = in.accept_keyword("IF")};
  if (create.if_not_exists) {
    in.expect_keyword("NOT");
    in.expect_keyword("EXISTS");
  }
  create.name = read_index_name(in);
  if (!in.accept_keyword("USING"))
    in.fail_here(
        "expected USING BLOOM, MINMAX, BITMAP or BTREE; `sidekey build` makes the other kinds");
  create.kind = read_kind(in);
  in.expect_keyword("ON");
  SqlName table = read_table_name(in);
  in.expect("(");
  create.column = read_column_name(in);
  if (in.next_is(","))
    in.fail_here(
        "this kind of index takes one column; make one for each, and a query combines them");
  in.expect(")");
  if (in.accept_keyword("WITH")) create.properties = read_properties(in, create.kind);
  create.partitions = read_partitions(in);
  in.expect_end(create.partitions.column.empty() ? "WITH, WHERE" : "';'");
  return {.table = std::move(table), .create = std::move(create)};
}

Insertion read_insert(Scanner& in) {
  in.expect_keyword("INTO");
  SqlName table = read_table_name(in);
  Write write{.table = table.text};
  in.expect("(");
  for (bool more = true; more; more = in.accept(",")) write.columns.push_back(read_column_name(in));
  in.expect(")");
  in.expect_keyword("VALUES");
  for (bool more = true; more; more = in.accept(",")) {
    in.expect("(");
    for (size_t i = 0; i < write.columns.size(); ++i) {
      if (i > 0) in.expect(",");
      const auto value = read_literal(in);
      append_cell(write.values, Form::bytes, value ? Cell::of(value->text) : Cell());
    }
    in.expect(")");
  }
  in.expect_end("','");
  return {.table = std::move(table), .write = std::move(write)};
}

bool accept_if_exists(Scanner& in) {
  if (!in.accept_keyword("IF")) return false;
  in.expect_keyword("EXISTS");
  return true;
}

}  // namespace sidekey
