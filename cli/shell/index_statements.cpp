#include "cli/shell/index_statements.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>

#include "cli/index_status.h"
#include "cli/job_runner.h"
#include "cli/select.h"
#include "indexes/zones/properties.h"
#include "jobs/update/update.h"
#include "jobs/zones/zones.h"
#include "shared/base/text.h"
#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"

namespace sidekey {
namespace {

std::string read_index_name(Scanner& in) { return in.name("an index", "-."); }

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
  if (Scanner ahead = in;
      (ahead.accept_keyword("DATE") || ahead.accept_keyword("TIMESTAMP")) && ahead.next_is("'"))
    in = ahead;
  return read_text(in, "a partition's value");
}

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
  for (bool more = true; more; more = in.accept(","))
    filter.values.push_back(read_partition_value(in));
  in.expect(")");
  return filter;
}

std::string user_name() {
  const passwd* user = ::getpwuid(::geteuid());
  return user == nullptr ? std::to_string(::geteuid()) : user->pw_name;
}

// Repeating a statement that was killed continues its job.
void run_zone_job(Client& client, const std::string& table, const ZoneRequest& request) {
  Submit submit{.kind = "zone-index", .table = table, .request = encode(request)};
  submit.fingerprint = entry_checksum(table, submit.request);
  wait_for_job(client, client.submit(std::move(submit)));
}

// `name [ON table]`.
struct NamedIndex {
  explicit NamedIndex(Scanner& in)
      : place(in.position()),
        name(read_index_name(in)),
        table(in.accept_keyword("ON") ? read_table_name(in) : "") {}

  // Every table that has it, with no other index.
  [[nodiscard]] std::vector<Table> holders(Client& client, const Scanner& in,
                                           bool may_be_absent) const {
    auto tables = client.call<TableList>(GetTables{.name = table}).tables;
    for (Table& each : tables)
      std::erase_if(each.indexes, [&](const auto& index) { return index.first != name; });
    std::erase_if(tables, [](const Table& each) { return each.indexes.empty(); });
    if (tables.empty() && !may_be_absent)
      in.fail_at(place, fmt::format("there is no index {}", quote(name)));
    return tables;
  }

  // The name of the one table that has it; empty if none has.
  [[nodiscard]] std::string holder(Client& client, const Scanner& in, bool may_be_absent) const {
    const std::vector<Table> tables = holders(client, in, may_be_absent);
    if (tables.size() > 1)
      in.fail_at(place, fmt::format("{} and {} both have an index of this name; add ON table",
                                    quote(tables[0].name), quote(tables[1].name)));
    return tables.empty() ? "" : tables[0].name;
  }

  size_t place;
  std::string name;
  std::string table;
};

}  // namespace

bool accept_if_exists(Scanner& in) {
  if (!in.accept_keyword("IF")) return false;
  in.expect_keyword("EXISTS");
  return true;
}

void create_index(Client& client, Scanner& in) {
  in.expect_keyword("INDEX");
  CreateZoneIndex create{.if_not_exists = in.accept_keyword("IF"), .user = user_name()};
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
  const std::string table = read_table_name(in);
  in.expect("(");
  create.column = read_column_name(in);
  if (in.next_is(","))
    in.fail_here(
        "this kind of index takes one column; make one for each, and a query combines them");
  in.expect(")");
  if (in.accept_keyword("WITH")) create.properties = read_properties(in, create.kind);
  create.partitions = read_partitions(in);
  in.expect_end(create.partitions.column.empty() ? "WITH, WHERE" : "';'");
  run_zone_job(client, table, create);
}

void show_index(Client& client, Scanner& in, OutputFormat format) {
  if (!in.accept_keyword("INDEXES")) in.expect_keyword("INDEX");
  std::vector<Table> tables;
  if (const bool of_table = in.accept_keyword("ON"); of_table || in.at_end())
    tables = client.call<TableList>(GetTables{.name = of_table ? read_table_name(in) : ""}).tables;
  else
    tables = NamedIndex(in).holders(client, in, /*may_be_absent=*/false);
  in.expect_end("ON");
  list_index_statuses(client, tables).print(format);
}

void update_index(Client& client, Scanner& in) {
  in.expect_keyword("INDEX");
  const NamedIndex index(in);
  in.expect_end("ON");
  run_step(client, "update", index.holder(client, in, /*may_be_absent=*/false),
           encode(UpdateRequest{.names = {index.name}}));
}

void drop_index(Client& client, Scanner& in) {
  if (!in.accept_keyword("INDEX")) in.fail_here("expected TABLE or INDEX");
  const bool may_be_absent = accept_if_exists(in);
  const NamedIndex index(in);
  const PartitionFilter partitions = read_partitions(in);
  in.expect_end("ON, WHERE");
  const std::string table = index.holder(client, in, may_be_absent);
  if (table.empty()) return;
  if (partitions.column.empty())
    run_step(client, "drop", table, encode(IndexNames{.names = {index.name}}));
  else
    run_zone_job(client, table, DropPartitions{.name = index.name, .partitions = partitions});
}

}  // namespace sidekey
