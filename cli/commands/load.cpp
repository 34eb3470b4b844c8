#include "jobs/load/load.h"

#include <fstream>

#include "cli/commands/commands.h"
#include "cli/job_runner.h"
#include "cli/row_printer.h"
#include "shared/base/text.h"
#include "shared/codec/wire.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

constexpr size_t upload_part_bytes = 4 * mebibyte;
constexpr int upload_tries = 5;

std::map<std::string, Type> parse_types(const Arguments& arguments) {
  std::map<std::string, Type> types;
  for (const std::string& item : arguments.list("types")) {
    const size_t sign = item.rfind('=');
    const auto type = sign == std::string::npos ? std::nullopt : parse_type(item.substr(sign + 1));
    if (!type)
      fail(ErrorKind::usage,
           "--types takes COLUMN=TYPE, and {} is not that; the types are STRING, CHAR, BYTE, "
           "SHORT, INTEGER, LONG, FLOAT, DOUBLE, DECIMAL(p,s), BOOLEAN, DATE and TIMESTAMP",
           quote(item));
    if (!types.emplace(item.substr(0, sign), *type).second)
      fail(ErrorKind::usage, "--types names {} twice", quote(item.substr(0, sign)));
  }
  return types;
}

LoadRequest parse_request(const Arguments& arguments) {
  LoadRequest request{
      .key = arguments.list("key"),
      .family = arguments.text("family", "cf"),
      .types = parse_types(arguments),
      .null_texts = arguments.all("null"),
      .delimiter = arguments.text("delimiter"),
      .keep_last_duplicate = arguments.choice("on-duplicate", {"error", "last"}) == "last"};
  if (request.delimiter == "tab" || request.delimiter == "\\t") request.delimiter = "\t";
  if (request.delimiter.size() > 1 ||
      request.delimiter.find_first_of("\"\r\n") != std::string::npos)
    fail(ErrorKind::usage,
         "--delimiter must be one character or `tab`, and no quote or line break");
  for (const std::string& name : std::span(arguments.operands).subspan(1))
    request.files.push_back(describe_local_file(name));
  return request;
}

// Servers open no path that a client names, so the bytes go through the master to the store.
InputFile upload(Client& client, const InputFile& local) {
  InputFile uploaded{.name = local.name, .bytes = local.bytes};
  std::ifstream file(local.local_path, std::ios::binary);
  for (uint64_t offset = 0; offset < local.bytes; offset += upload_part_bytes) {
    Upload part{.bytes = std::string(std::min(upload_part_bytes, local.bytes - offset), '\0')};
    if (!file.read(part.bytes.data(), std::ssize(part.bytes)))
      refuse("cannot read {}", quote(local.name));
    uploaded.parts.push_back(client.call<DataFile>(std::move(part)));
  }
  require_unchanged(local);
  return uploaded;
}

JobStatus submit_with_uploads(Client& client, const LoadRequest& local, Submit submit) {
  for (int tries = 1;; ++tries) {
    try {
      LoadRequest request = local;
      submit.uploads.clear();
      for (InputFile& file : request.files) {
        file = upload(client, file);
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
  if (!follow_job(client, arguments,
                  session.embedded() ? client.submit(submit)
                                     : submit_with_uploads(client, request, submit)))
    return 0;

  const Table table = client.table(submit.table);
  RowPrinter printer(output_format(arguments), {text_column("column"), text_column("type")});
  for (const ColumnDef& column : table.schema.columns)
    printer.print(
        {Cell::of(display_name(table.schema, column.name)), Cell::of(type_name(column.type))});
  printer.finish();
  tell(fmt::format("Loaded {} rows into {}.", row_count(table), table.name));
  return 0;
}

}  // namespace

Command load_command() {
  return {
      .name = "load",
      .operands = "TABLE FILE...",
      .operands_min = 2,
      .operands_max = any_number,
      .summary = "Create a table from CSV, TSV or Parquet files, all or nothing",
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
          {.name = "on-duplicate",
           .value = "error|last",
           .help = "What a repeated row key does (default: error)"},
      }),
      .run = load};
}

}  // namespace sidekey
