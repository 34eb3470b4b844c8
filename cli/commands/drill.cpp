#include <fmt/ranges.h>

#include <algorithm>
#include <random>
#include <ranges>

#include "cli/commands/commands.h"
#include "cli/drill/scenarios.h"
#include "cli/drill/waiting.h"
#include "cli/row_printer.h"
#include "shared/base/text.h"
#include "shared/rpc/token.h"

namespace sidekey {
namespace {

std::string scenario_names() {
  const std::vector<Scenario> all = drill_scenarios(0);
  return fmt::to_string(fmt::join(all | std::views::transform(&Scenario::name), ", "));
}

std::vector<Scenario> chosen_scenarios(const Arguments& arguments) {
  std::vector<Scenario> all = drill_scenarios(arguments.number("seed", std::random_device()()));
  if (arguments.operands.empty()) return all;
  const std::string& name = arguments.operands[0];
  const auto named = std::ranges::find(all, name, &Scenario::name);
  if (named == all.end())
    fail(ErrorKind::usage, "{} is not a scenario; there are {}", quote(name), scenario_names());
  if (arguments.has("seed") && name != "random")
    fail(ErrorKind::usage, "--seed goes with the scenario random");
  return {*named};
}

Workload chosen_workload(const Arguments& arguments, const TemporaryDirectory& directory) {
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe");
  if (arguments.has("file") && !arguments.has("index"))
    fail(ErrorKind::usage, "--file needs --index, as in --index 'by_tail=>cf:[tailnum]'");
  if (arguments.has("key") && !arguments.has("file"))
    fail(ErrorKind::usage, "--key goes with --file");
  Workload workload = arguments.has("file")
                          ? Workload{.sidekey = self, .file = arguments.text("file")}
                          : generate_workload(self, directory / "rows.csv");
  for (const std::string& key : arguments.all("key"))
    workload.load_options.push_back("--key=" + key);
  workload.index_spec = arguments.text("index", workload.index_spec);
  return workload;
}

int drill(const Arguments& arguments) {
  const OutputFormat format = output_format(arguments);
  const std::vector<Scenario> scenarios = chosen_scenarios(arguments);
  catch_interrupts();
  // Its servers and clients inherit this, and so leave the user's own token alone.
  ::setenv(token_variable, random_secret().c_str(), /*replace=*/1);
  const TemporaryDirectory directory;
  Workload workload = chosen_workload(arguments, directory);
  const std::filesystem::path etcd = find_etcd(arguments.text("etcd-binary"));
  build_undisturbed(workload);
  tell(fmt::format("An undisturbed build of {} rows has the checksum {}.", workload.rows,
                   workload.checksum));

  RowPrinter printer(format, {text_column("scenario"),
                              {.name = "passed", .type = {.kind = TypeKind::boolean}},
                              number_column("takeover_ms"),
                              number_column("tasks_redone"),
                              text_column("checksum"),
                              text_column("expected_checksum")});
  bool all_passed = true;
  for (const Scenario& scenario : scenarios) {
    tell("\n" + scenario.name);
    const DrillResult result = Drill::run(workload, etcd, scenario.scan_time, scenario.script);
    const bool passed = result.objections.empty();
    all_passed = all_passed && passed;
    tell(passed ? "PASSED" : fmt::format("FAILED: {}", fmt::join(result.objections, "; ")));
    printer.print({text_cell(scenario.name), number_cell(passed ? 1 : 0),
                   result.takeover ? number_cell(result.takeover->count()) : Cell(),
                   result.tasks_redone ? number_cell(*result.tasks_redone) : Cell(),
                   text_cell(result.checksum), text_cell(workload.checksum)});
    flush_output();
  }
  if (format == OutputFormat::table) tell("");
  printer.finish();
  return all_passed ? 0 : 1;
}

}  // namespace

Command drill_command() {
  return {
      .name = "drill",
      .operands = "[SCENARIO]",
      .operands_max = 1,
      .summary = "Start a local cluster, break it mid-build, and check that nothing was lost",
      .example = fmt::format("sidekey drill kill-master\n\nScenarios (default: all):\n  {}",
                             scenario_names()),
      .options = {{.name = "file", .value = "FILE", .help = "Rows to index (default: generated)"},
                  {.name = "key", .value = "COLUMN,...", .help = "The file's row key"},
                  {.name = "index", .value = "SPEC", .help = "What to build: 'idx=>cf:[a],[b]'"},
                  {.name = "seed",
                   .value = "N",
                   .help = "Chooses the faults of `random` (default: a new one, which is shown)"},
                  {.name = "etcd-binary",
                   .value = "FILE",
                   .help = "The etcd to start (default: the package's, PATH's or the build's)"},
                  format_option()},
      .run = drill};
}

}  // namespace sidekey
