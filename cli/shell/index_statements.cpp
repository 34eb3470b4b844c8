#include "cli/shell/index_statements.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "cli/index_status.h"
#include "cli/job_runner.h"
#include "cli/select.h"
#include "cli/shell/sql_grammar.h"
#include "cli/table_names.h"
#include "jobs/update/update.h"
#include "jobs/zones/zones.h"
#include "shared/base/text.h"
#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"

namespace sidekey {
namespace {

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
        quoted(in.next_is("\"")),
        name(read_index_name(in)),
        table(in.accept_keyword("ON") ? read_table_name(in) : SqlName()) {}

  // Every table that has it, with no other index. `name` is then the index's own.
  [[nodiscard]] std::vector<Table> holders(Client& client, const Scanner& in, bool may_be_absent) {
    auto tables = client.call<TableList>(GetTables{.name = match_table(client, table)}).tables;
    std::vector<std::string> known;
    for (const Table& each : tables) known.append_range(std::views::keys(each.indexes));
    name = match_name({.text = name, .quoted = quoted}, known);
    for (Table& each : tables)
      std::erase_if(each.indexes, [&](const auto& index) { return index.first != name; });
    std::erase_if(tables, [](const Table& each) { return each.indexes.empty(); });
    if (tables.empty() && !may_be_absent)
      in.fail_at(place, fmt::format("there is no index {}", quote(name)));
    return tables;
  }

  // The name of the one table that has it; empty if none has.
  [[nodiscard]] std::string holder(Client& client, const Scanner& in, bool may_be_absent) {
    const std::vector<Table> tables = holders(client, in, may_be_absent);
    if (tables.size() > 1)
      in.fail_at(place, fmt::format("{} and {} both have an index of this name; add ON table",
                                    quote(tables[0].name), quote(tables[1].name)));
    return tables.empty() ? "" : tables[0].name;
  }

  size_t place;
  bool quoted;
  std::string name;
  SqlName table;
};

}  // namespace

void create_index(Client& client, Scanner& in) {
  auto [table, create] = read_create_index(in);
  create.user = user_name();
  run_zone_job(client, match_table(client, table), create);
}

void show_index(Client& client, Scanner& in, OutputFormat format) {
  if (!in.accept_keyword("INDEXES")) in.expect_keyword("INDEX");
  std::vector<Table> tables;
  if (const bool of_table = in.accept_keyword("ON"); of_table || in.at_end())
    tables = client
                 .call<TableList>(
                     GetTables{.name = of_table ? match_table(client, read_table_name(in)) : ""})
                 .tables;
  else
    tables = NamedIndex(in).holders(client, in, /*may_be_absent=*/false);
  in.expect_end("ON");
  list_index_statuses(client, tables).print(format);
}

void update_index(Client& client, Scanner& in) {
  in.expect_keyword("INDEX");
  NamedIndex index(in);
  in.expect_end("ON");
  const std::string table = index.holder(client, in, /*may_be_absent=*/false);
  run_step(client, "update", table, encode(UpdateRequest{.names = {index.name}}));
}

void drop_index(Client& client, Scanner& in) {
  if (!in.accept_keyword("INDEX")) in.fail_here("expected TABLE or INDEX");
  const bool may_be_absent = accept_if_exists(in);
  NamedIndex index(in);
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
