#include "cli/shell/sql.h"

#include <algorithm>

#include "cli/job_runner.h"
#include "cli/query_output.h"
#include "cli/select.h"
#include "cli/shell/index_statements.h"
#include "cli/shell/sql_grammar.h"
#include "cli/table_names.h"
#include "jobs/alter/alter.h"
#include "shared/base/scanner.h"
#include "shared/codec/wire.h"

namespace sidekey {
namespace {

class SqlStatement {
 public:
  SqlStatement(Client& client, OutputFormat format, std::string_view text)
      : client_(client), format_(format), text_(text), in_("the statement", text) {}

  void run() {
    if (const auto select = parse_select(text_))
      on_table(client_, select->table, [&](const std::string& table) {
        print_query(client_, table, select->request, select->limit, format_);
      });
    else if (in_.accept_keyword("INSERT"))
      insert();
    else if (in_.accept_keyword("CREATE"))
      create_index(client_, in_);
    else if (in_.accept_keyword("SHOW"))
      show_index(client_, in_, format_);
    else if (in_.accept_keyword("UPDATE"))
      update_index(client_, in_);
    else if (in_.accept_keyword("DROP"))
      in_.accept_keyword("TABLE") ? drop_table() : drop_index(client_, in_);
    else
      in_.fail_here("this statement is not supported, and `help` lists those that are");
  }

 private:
  void insert() {
    Insertion insertion = read_insert(in_);
    on_table(client_, insertion.table, [&](const std::string& table) {
      insertion.write.table = table;
      client_.write(insertion.write);
    });
  }

  void drop_table() {
    const bool may_be_absent = accept_if_exists(in_);
    const std::string table = match_table(client_, read_table_name(in_));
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
