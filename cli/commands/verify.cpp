#include "jobs/verify/verify.h"

#include "cli/commands/commands.h"
#include "cli/job_runner.h"
#include "cli/row_printer.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"

namespace sidekey {

int print_verify_report(const Arguments& arguments, const std::string& output) {
  const auto report = decode<VerifyReport>(output);
  std::optional<RowPrinter> printer;
  for (const IndexVerdict& index : report.indexes) {
    for (const Difference& difference : index.examples) {
      if (!printer)
        printer.emplace(
            output_format(arguments),
            std::vector{text_column("index"), text_column("problem"), text_column("row")});
      printer->print(
          {Cell::of(index.index), Cell::of(difference.problem), Cell::of(difference.row)});
    }
  }
  if (printer) printer->finish();
  for (const IndexVerdict& index : report.indexes) {
    if (index.examples.empty())
      tell(fmt::format("{}: all {} entries are right.", index.index, index.entries));
    else
      tell(fmt::format(
          "{}: {} missing, {} extra and {} wrong, of {} entries; drop it and build it again.",
          index.index, index.missing, index.extra, index.wrong, index.entries));
  }
  return printer ? 1 : 0;
}

Command verify_command() {
  return {
      .name = "verify",
      .operands = "TABLE [INDEX...]",
      .operands_min = 1,
      .operands_max = any_number,
      .summary = "Compare indexes with their table, and list missing, extra and wrong entries",
      .example = "sidekey verify flights by_tail",
      .options = with_job_options({}),
      .run = [](const Arguments& arguments) {
        const IndexNames names{.names = {arguments.operands.begin() + 1, arguments.operands.end()}};
        Session session(arguments, Intent::run_jobs);
        const auto job =
            run_job(session.client(), arguments, "verify", arguments.operands[0], encode(names));
        return job ? print_verify_report(arguments, job->output) : 0;
      }};
}

}  // namespace sidekey
