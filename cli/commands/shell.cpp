#include <fmt/ranges.h>
#include <unistd.h>

#include <iostream>
#include <sstream>

#include "cli/commands/commands.h"
#include "cli/session.h"
#include "cli/shell/hbase_commands.h"
#include "cli/shell/line_editor.h"
#include "cli/shell/sql.h"
#include "cli/shell/statement_reader.h"

namespace sidekey {
namespace {

// At a prompt, an error is shown and the shell goes on. A script stops at its first.
void run_statements(const Arguments& arguments, StatementReader statements, bool interactive) {
  const OutputFormat format = output_format(arguments);
  const bool timed = interactive || arguments.has("timing");
  Session session(arguments, Intent::create);
  for (bool more = true; more;) {
    const auto statement = statements.next();
    if (!statement) break;
    const auto start = std::chrono::steady_clock::now();
    try {
      if (statement->sql)
        run_sql(session.client(), format, statement->text);
      else
        more = run_hbase_command(session.client(), statement->text);
      flush_output();
      if (timed && more)
        tell(fmt::format(
            "Took {:.6f} seconds",
            std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()));
    } catch (const Error& error) {
      if (!interactive) refuse("line {}: {}", statement->line, error.what());
      tell(fmt::format("ERROR: {}", error.what()));
    }
  }
  session.finish_upkeep();
}

int shell(const Arguments& arguments) {
  if (!arguments.has("execute") && ::isatty(STDIN_FILENO) == 1) {
    LineEditor editor;
    tell("sidekey shell. `help` lists the commands, and `exit` leaves.");
    run_statements(
        arguments,
        {[&](bool continued) { return editor.read(continued ? "    ...> " : "sidekey> "); }, true},
        true);
    return 0;
  }
  std::ios::sync_with_stdio(false);
  std::istringstream given(fmt::to_string(fmt::join(arguments.all("execute"), "\n")));
  std::istream& script = arguments.has("execute") ? given : std::cin;
  const auto next_line = [&](bool /*continued*/) -> std::optional<std::string> {
    if (std::string line; std::getline(script, line)) return line;
    if (script.bad()) refuse("cannot read the script");
    return std::nullopt;
  };
  run_statements(arguments, {next_line, false}, false);
  return 0;
}

}  // namespace

Command shell_command() {
  return {
      .name = "shell",
      .summary = "Run HBase shell commands and SQL, from -e, from stdin or at a prompt",
      .example = R"(sidekey shell -e "create 't','cf'; put 't','r1','cf:a','1'; SELECT * FROM t")",
      .options = with_client_options({
          {.name = "execute",
           .value = "TEXT",
           .help = "Run these statements (short: -e)",
           .letter = 'e'},
          {.name = "timing", .help = "Tell on stderr how long each statement took"},
      }),
      .run = shell};
}

}  // namespace sidekey
