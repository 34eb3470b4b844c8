#include "cli/shell/sql.h"

#include <algorithm>

#include "cli/job_runner.h"
#include "cli/query_output.h"
#include "cli/select.h"
#include "jobs/alter/alter.h"
#include "jobs/update/update.h"
#include "query/where.h"
#include "shared/base/scanner.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "shared/model/cell_codec.h"

namespace sidekey {
namespace {

class SqlStatement {
 public:
  SqlStatement(Client& client, OutputFormat format, std::string_view text)
      : client_(client), format_(format), text_(text), in_("the statement", text) {}

  void run() {
    if (const auto select = parse_select(text_))
      print_query(client_, select->table, select->request, select->limit, format_);
    else if (in_.accept_keyword("INSERT"))
      insert();
    else if (in_.accept_keyword("UPDATE"))
      update_index();
    else if (in_.accept_keyword("DROP"))
      in_.accept_keyword("TABLE") ? drop_table() : drop_index();
    else
      in_.fail_here(
          "this statement is not supported, and `help` lists those that are; `sidekey build` makes "
          "indexes, and `sidekey show` lists them");
  }

 private:
  std::string table_name() { return read_table_name(in_); }
  std::string column_name() { return read_column_name(in_); }

  void insert() {
    in_.expect_keyword("INTO");
    Write write{.table = table_name()};
    in_.expect("(");
    for (bool more = true; more; more = in_.accept(",")) write.columns.push_back(column_name());
    in_.expect(")");
    in_.expect_keyword("VALUES");
    for (bool more = true; more; more = in_.accept(",")) {
      in_.expect("(");
      for (size_t i = 0; i < write.columns.size(); ++i) {
        if (i > 0) in_.expect(",");
        const auto value = read_literal(in_);
        append_cell(write.values, Form::bytes, value ? Cell::of(value->text) : Cell());
      }
      in_.expect(")");
    }
    in_.expect_end("','");
    client_.write(std::move(write));
  }

  bool accept_if_exists() {
    if (!in_.accept_keyword("IF")) return false;
    in_.expect_keyword("EXISTS");
    return true;
  }

  // Reads `name [ON table]` to the end, and gives the table's name and the index's.
  std::optional<std::pair<std::string, std::string>> locate_index(bool may_be_absent) {
    const size_t place = in_.position();
    std::string name = in_.name("an index", "-.");
    const std::string named_table = in_.accept_keyword("ON") ? table_name() : "";
    in_.expect_end("ON");
    auto tables = client_.call<TableList>(GetTables{.name = named_table}).tables;
    std::erase_if(tables, [&](const Table& table) { return !table.indexes.contains(name); });
    if (tables.size() > 1)
      in_.fail_at(place, fmt::format("{} and {} both have an index of this name; add ON table",
                                     quote(tables[0].name), quote(tables[1].name)));
    if (tables.empty() && !may_be_absent)
      in_.fail_at(place, fmt::format("there is no index {}", quote(name)));
    return tables.empty() ? std::nullopt
                          : std::optional(std::pair(tables[0].name, std::move(name)));
  }

  void update_index() {
    in_.expect_keyword("INDEX");
    if (const auto index = locate_index(false))
      run_step(client_, "update", index->first, encode(UpdateRequest{.names = {index->second}}));
  }

  void drop_index() {
    if (!in_.accept_keyword("INDEX")) in_.fail_here("expected TABLE or INDEX");
    if (const auto index = locate_index(accept_if_exists()))
      run_step(client_, "drop", index->first, encode(IndexNames{.names = {index->second}}));
  }

  void drop_table() {
    const bool may_be_absent = accept_if_exists();
    const std::string table = table_name();
    in_.expect_end("';'");
    if (may_be_absent &&
        !std::ranges::contains(client_.call<TableList>(GetTables()).tables, table, &Table::name))
      return;
    run_step(client_, "alter", table, encode(Alteration(DropTable())));
  }

  Client& client_;
  OutputFormat format_;
  std::string_view text_;
  Scanner in_;
};

}  // namespace

void run_sql(Client& client, OutputFormat format, std::string_view text) {
  SqlStatement(client, format, text).run();
}

}  // namespace sidekey
