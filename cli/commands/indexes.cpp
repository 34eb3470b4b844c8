#include "cli/commands/indexes.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/job_runner.h"
#include "cli/row_printer.h"
#include "indexes/global/entry_encoder.h"
#include "indexes/global/key_column.h"
#include "jobs/alter/alter.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

std::string describe_split_keys(const Index& index, OutputFormat format) {
  constexpr size_t table_keys_max = 4;
  constexpr size_t table_key_bytes_max = 24;
  const bool brief = format == OutputFormat::table && index.def.split_keys.empty();
  std::vector<std::string> shown;
  for (const std::string& key : index.data.split_keys) {
    if (brief && shown.size() == table_keys_max)
      return fmt::format("[{},...]", fmt::join(shown, ","));
    // Only text can be cut short and still be read.
    const bool cut = brief && is_text(key_type(index.def.key[0]));
    shown.push_back(format_split_key(index.def, cut ? key.substr(0, table_key_bytes_max) : key));
  }
  return shown.empty() ? "" : fmt::format("[{}]", fmt::join(shown, ","));
}

// The shortest among the families that its entries are made of.
std::string describe_ttl(const Table& table, const IndexDef& index) {
  Selection held;
  select_index_cells(index, held);
  for (const ColumnDef& column : held.columns) held.families.emplace_back(family_of(column.name));
  std::vector<Family> families = table.schema.families;
  std::erase_if(families, [&](const Family& family) {
    return !std::ranges::contains(held.families, family.name);
  });
  const int64_t ttl_ms = shortest_ttl_ms(families);
  return ttl_ms == 0 ? "FOREVER" : std::to_string(ttl_ms / 1000);
}

Segment all_segments(const Index& index) {
  Segment all;
  for (const Segment& segment : index.data.segments) {
    all.entries += segment.entries;
    all.checksum += segment.checksum;
    all.files.append_range(segment.files);
  }
  return all;
}

void print_indexes(OutputFormat format, const Table& table,
                   const std::function<bool(const Index&)>& wanted) {
  RowPrinter printer(format,
                     {text_column("name"), text_column("kind"), text_column("columns"),
                      text_column("covered"), text_column("ttl"), text_column("split_keys"),
                      number_column("partitions"), text_column("state"), number_column("entries"),
                      number_column("bytes"), text_column("checksum"), number_column("segments"),
                      number_column("changed_rows"), text_column("reason")});
  for (const auto& [name, index] : table.indexes) {
    if (!wanted(index)) continue;
    const Segment all = all_segments(index);
    const bool built = is_built(index);
    printer.print(
        {text_cell(name), text_cell("global"), text_cell(format_key_columns(index.def)),
         text_cell(index.def.covered), text_cell(describe_ttl(table, index.def)),
         text_cell(describe_split_keys(index, format)),
         number_cell(index.data.split_keys.size() + 1), text_cell(state_name(index.state)),
         number_cell(all.entries), number_cell(total_bytes(all.files)),
         text_cell(built ? fmt::format("{:016x}", all.checksum) : ""),
         number_cell(index.data.segments.size()),
         built ? number_cell(TableView::of(table, 0).after(index.data.version()).stored_rows())
               : Cell(),
         text_cell(index.reason)});
  }
  printer.finish();
}

void warn_of_lopsided_partitions(const Index& index) {
  const Segment all = all_segments(index);
  if (index.def.split_keys.empty() || all.entries == 0) return;
  std::vector<uint64_t> entries(index.def.split_keys.size() + 1);
  for (const DataFile& file : all.files)
    entries[std::ranges::upper_bound(index.def.split_keys, file.first_key) -
            index.def.split_keys.begin()] += file.rows;
  const uint64_t percent = std::ranges::max(entries) * 100 / all.entries;
  if (percent >= 90)
    tell(
        fmt::format("Warning: one of the {} partitions of {} holds {}% of its entries. Without "
                    "split keys, sidekey samples even ones.",
                    entries.size(), quote(index.def.name), percent));
}

// Repeating an option is the same as joining its values with `#`.
std::string joined(const std::vector<std::string>& parts) {
  return fmt::to_string(fmt::join(parts, "#"));
}

}  // namespace

int build_indexes(const Arguments& arguments, const std::string& table_name,
                  const BuildRequest& request) {
  Session session(arguments, Intent::run_jobs);
  const auto job = run_job(session.client(), arguments, "build", table_name, encode(request));
  if (!job) return 0;
  const Table table = session.client().table(table_name);
  const auto made = [&](const Index& index) { return index.job == job->id; };
  print_indexes(output_format(arguments), table, made);
  for (const auto& [name, index] : table.indexes)
    if (made(index)) warn_of_lopsided_partitions(index);
  session.finish_upkeep();
  return 0;
}

int drop_indexes(const Arguments& arguments, const std::string& table, const IndexNames& names) {
  Session session(arguments, Intent::read);
  if (run_job(session.client(), arguments, "drop", table, encode(names)))
    tell(printable(fmt::format("Dropped {}.", fmt::join(names.names, ", "))));
  return 0;
}

int set_index_states(const Arguments& arguments, const std::string& table,
                     const std::vector<std::string>& names, IndexState state) {
  Session session(arguments, Intent::read);
  run_step(session.client(), "alter", table,
           encode(Alteration(SetIndexStates{.names = names, .state = state})));
  print_indexes(output_format(arguments), session.client().table(table),
                [&](const Index& index) { return std::ranges::contains(names, index.def.name); });
  return 0;
}

int show_indexes(const Arguments& arguments, const std::string& table) {
  print_indexes(output_format(arguments), Session(arguments, Intent::read).client().table(table),
                [](const Index&) { return true; });
  return 0;
}

Command build_command() {
  return {
      .name = "build",
      .operands = "TABLE SPEC",
      .operands_min = 2,
      .operands_max = any_number,
      .summary = "Define and build global indexes from one scan, or build INACTIVE ones by name",
      .example =
          "sidekey build flights 'by_tail=>cf:[tailnum],[month]#by_dest=>cf:[dest]' --covered "
          "'by_tail=>cf:[dest],[dep_delay]'",
      .options = with_job_options({
          {.name = "covered",
           .value = "SPEC",
           .help = "Columns to keep in the index: 'idx=>cf:[a],[b]'"},
          {.name = "covered-family", .value = "SPEC", .help = "Families to keep in it: 'idx=>cf'"},
          {.name = "covered-all", .value = "SPEC", .help = "Keep every column in it: 'idx=>true'"},
          {.name = "split-keys",
           .value = "SPEC",
           .help = R"(Where partitions start: 'idx=>[\x01a,\x01m]' (default: sampled))"},
      }),
      .run = [](const Arguments& arguments) {
        const IndexSpecs specs{
            .indexes = joined({arguments.operands.begin() + 1, arguments.operands.end()}),
            .covered = joined(arguments.all("covered")),
            .covered_families = joined(arguments.all("covered-family")),
            .covered_all = joined(arguments.all("covered-all")),
            .split_keys = joined(arguments.all("split-keys"))};
        return build_indexes(arguments, arguments.operands[0], {.specs = specs});
      }};
}

Command drop_command() {
  return {.name = "drop",
          .operands = "TABLE INDEX...",
          .operands_min = 2,
          .operands_max = any_number,
          .summary = "Drop indexes, also mid-build, and free their files",
          .example = "sidekey drop flights by_tail by_dest",
          .options = with_job_options({}),
          .run = [](const Arguments& arguments) {
            return drop_indexes(
                arguments, arguments.operands[0],
                {.names = {arguments.operands.begin() + 1, arguments.operands.end()}});
          }};
}

Command show_command() {
  return {.name = "show",
          .operands = "TABLE",
          .operands_min = 1,
          .operands_max = 1,
          .summary = "List a table's indexes, with their definitions, states and sizes",
          .example = "sidekey show flights --format jsonl",
          .options = with_client_options({}),
          .run = [](const Arguments& arguments) {
            return show_indexes(arguments, arguments.operands[0]);
          }};
}

}  // namespace sidekey
