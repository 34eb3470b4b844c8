#include "jobs/load/load.h"

#include <algorithm>
#include <fstream>

#include "cli/column_types.h"
#include "cli/commands/commands.h"
#include "cli/job_runner.h"
#include "cli/row_printer.h"
#include "cli/uploads.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "shared/model/limits.h"
#include "shared/source/sources.h"

namespace sidekey {
namespace {

constexpr int upload_tries = 5;

void check_hbase_columns(const LoadRequest& request) {
  if (std::ranges::count(request.columns, hbase_row_key) != 1)
    fail(ErrorKind::usage, "--columns must name {} once", hbase_row_key);
  if (!request.key.empty() || !request.family.empty())
    fail(ErrorKind::usage,
         "--columns names the key and the families, so --key and --family cannot go with it");
  for (const std::string& name : request.columns)
    if (name.starts_with("HBASE_") && name != hbase_row_key && !name.contains(':'))
      fail(ErrorKind::usage, "{} is not supported: a cell has one version, and no attributes",
           printable(name));
}

LoadRequest parse_request(const Arguments& arguments) {
  LoadRequest request{
      .key = arguments.list("key"),
      .family = arguments.text("family"),
      .types = parse_types("--types", arguments.list("types")),
      .null_texts = arguments.all("null"),
      .delimiter = arguments.text("delimiter"),
      .keep_last_duplicate = arguments.choice("on-duplicate", {"error", "last"}) == "last",
      .columns = arguments.list("columns"),
      .binary = arguments.has("binary")};
  if (arguments.has("append") && arguments.has("replace"))
    fail(ErrorKind::usage, "give either --append or --replace, not both");
  if (arguments.has("append")) request.mode = LoadMode::append;
  if (arguments.has("replace")) request.mode = LoadMode::replace;
  if (arguments.has("columns")) check_hbase_columns(request);
  if (request.delimiter == "tab" || request.delimiter == "\\t") request.delimiter = "\t";
  if (request.delimiter.size() > 1 ||
      request.delimiter.find_first_of("\"\r\n") != std::string::npos)
    fail(ErrorKind::usage,
         "--delimiter must be one character or `tab`, and no quote or line break");
  for (const std::string& name : std::span(arguments.operands).subspan(1)) {
    // An address is for the workers to open, and a plain path is this machine's.
    request.files.push_back(name.contains("://") ? InputFile{.name = name, .uri = outside_uri(name)}
                                                 : describe_local_file(name));
    request.files.back().headerless = arguments.has("columns");
  }
  return request;
}

// A server cannot open the client's paths, so the bytes go through the master to the store.
InputFile upload(Client& client, const InputFile& local) {
  InputFile uploaded{.name = local.name, .bytes = local.bytes, .headerless = local.headerless};
  std::ifstream file(local.local_path, std::ios::binary);
  const auto copy = upload_file(client, uploaded.parts);
  std::string bytes;
  for (uint64_t offset = 0; offset < local.bytes; offset += bytes.size()) {
    bytes.resize(std::min(mebibyte, local.bytes - offset));
    if (!file.read(bytes.data(), std::ssize(bytes))) refuse("cannot read {}", quote(local.name));
    copy->append(bytes);
  }
  copy->finish();
  require_unchanged(local);
  return uploaded;
}

JobStatus submit_with_uploads(Client& client, const LoadRequest& local, Submit submit) {
  for (int tries = 1;; ++tries) {
    try {
      LoadRequest request = local;
      submit.uploads.clear();
      for (InputFile& file : request.files) {
        if (file.uri.empty()) file = upload(client, file);
        for (const DataFile& part : file.parts) submit.uploads.push_back(part.name);
      }
      submit.request = encode(request);
      return client.submit(submit);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable || !client.has_master() || tries == upload_tries)
        throw;
      tell(fmt::format("Uploading again: {}", error.what()));
    }
  }
}

int load(const Arguments& arguments) {
  const LoadRequest request = parse_request(arguments);
  const Submit submit = make_submit(arguments, "load", arguments.operands[0], encode(request));
  Session session(arguments, Intent::create);
  Client& client = session.client();
  const auto job = follow_job(
      client, arguments,
      session.embedded() ? client.submit(submit) : submit_with_uploads(client, request, submit));
  if (!job) return 0;
  print_column_types(arguments, client.table(submit.table));
  tell(fmt::format("Loaded {} rows into {}.", job->output, submit.table));
  session.finish_upkeep();
  return 0;
}

}  // namespace

Command load_command() {
  return {
      .name = "load",
      .operands = "TABLE FILE...",
      .operands_min = 2,
      .operands_max = any_number,
      .summary = "Create or add to a table from CSV, TSV or Parquet files, all or nothing",
      .example = "sidekey load flights flights.csv.gz --key year,month,day,carrier,flight,origin",
      .options = with_job_options({
          {.name = "key", .value = "COLUMN,...", .help = "The row key (default: number the rows)"},
          {.name = "family", .value = "NAME", .help = "The columns' family (default: cf)"},
          {.name = "types",
           .value = "COLUMN=TYPE,...",
           .help = "Types to use instead of those that the files suggest"},
          {.name = "null",
           .value = "TEXT",
           .help = "Text that stands for a missing cell; may be repeated"},
          {.name = "delimiter",
           .value = "CHARACTER",
           .help = "What parts the columns (default: as in the header)"},
          {.name = "append", .help = "Add to a table whose rows are numbered"},
          {.name = "replace", .help = "Put these rows in place of all that the table has"},
          {.name = "columns",
           .value = "HBASE_ROW_KEY,cf:q,...",
           .help = "Read HBase's ImportTsv files, which have no header"},
          {.name = "binary", .help = "Typed cells are in Bytes.toBytes form, written with \\xHH"},
          {.name = "on-duplicate",
           .value = "error|last",
           .help = "What a repeated row key does (default: error)"},
      }),
      .run = load};
}

}  // namespace sidekey
