#include <algorithm>
#include <boost/json/parse.hpp>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <ranges>

#include "cli/column_types.h"
#include "cli/commands/commands.h"
#include "cli/job_runner.h"
#include "cli/load_inputs.h"
#include "cli/load_options.h"
#include "cli/row_printer.h"
#include "client/listing_json.h"
#include "shared/base/random_id.h"
#include "shared/base/text.h"
#include "shared/codec/checksum.h"
#include "shared/codec/wire.h"
#include "shared/source/guarded_sources.h"
#include "tables/files/input_mark.h"

namespace sidekey {
namespace {

constexpr int upload_tries = 5;

// Only a worker can see what is at an address. `must_know` waits for one.
std::string mark_address(Client& client, const std::string& uri, bool must_know) {
  for (bool told = false;;) {
    try {
      return client.call<ReadResult>(Read{.kind = input_mark_read, .params = uri}).bytes;
    } catch (const Error& error) {
      if (!client.has_master()) throw;
      // The job will wait for a worker, or say what is wrong. It must not pass for an earlier one.
      if (!must_know || error.kind() != ErrorKind::unavailable) return random_id();
      if (error.subject() != no_worker_subject) throw;
      if (!std::exchange(told, true)) tell("Waiting for a worker...");
    }
  }
}

// See Submit::input_mark. The fingerprint has a local file's size and time, but archives and builds
// give different files the same, and an append must not be skipped for that.
uint64_t mark_inputs(Client& client, const LoadInputs& inputs, bool appends, bool waits) {
  GuardedSources own(Reach::anywhere);
  std::string marks;
  for (const InputFile& file : inputs.files()) {
    if (!file.catalog.empty()) continue;
    if (!file.uri.empty())
      marks += mark_address(client, file.uri, appends && waits);
    else if (appends && !file.local_path.empty())
      marks += input_mark(own, file.local_path);
  }
  return marks.empty() ? 0 : checksum(marks);
}

JobStatus submit_with_uploads(Session& session, const LoadInputs& inputs, LoadRequest request,
                              Submit submit) {
  Client& client = session.client();
  for (int tries = 1;; ++tries) {
    try {
      request.files = inputs.upload(client, session.embedded());
      submit.uploads.clear();
      for (const InputFile& file : request.files)
        for (const DataFile& part : file.parts) submit.uploads.push_back(part.name);
      submit.request = encode(request);
      return client.submit(submit);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::unavailable || !client.has_master() || tries == upload_tries)
        throw;
      tell(fmt::format("Uploading again: {}", error.what()));
    }
  }
}

std::string worded_rejects(std::string_view lines) {
  std::string worded;
  for (const auto line : std::views::split(lines, '\n'))
    if (!line.empty())
      worded += worded_json_line(boost::json::parse(std::string_view(line)), as_flag);
  return worded;
}

void write_rejects(const std::string& path, std::string_view lines, std::ios::openmode mode) {
  std::ofstream file(path, mode);
  if (!(file << lines << std::flush))
    refuse("cannot write the rejects to {}: {}", quote(path),
           std::generic_category().message(errno));
}

// Before the load, since its rejects cannot be had again.
void check_rejects_file(const std::string& path, const LoadInputs& inputs) {
  std::error_code absent;
  for (const InputFile& file : inputs.files())
    if (std::filesystem::equivalent(path, file.uri.empty() ? file.local_path : file.uri, absent))
      fail(ErrorKind::usage, "--rejects would overwrite the input {}", quote(file.name));
  write_rejects(path, "", std::ios::app);
}

// Returns what to tell the user.
std::string take_output(const Arguments& arguments, std::string_view output) {
  const size_t rejects_start = output.find("\n{");
  const std::string_view rejects =
      rejects_start == std::string_view::npos ? "" : output.substr(rejects_start + 1);
  output = output.substr(0, rejects_start);
  const size_t count_end = output.find('\n');
  if (count_end != std::string_view::npos) tell(output.substr(count_end + 1));
  const std::string_view count = output.substr(0, count_end);
  std::string loaded = fmt::format("Loaded {} row{} into {}.", count, count == "1" ? "" : "s",
                                   arguments.operands[0]);
  if (!arguments.has("rejects")) return loaded;
  const std::string path = arguments.text("rejects");
  write_rejects(path, worded_rejects(rejects), std::ios::trunc);
  return fmt::format("{} Rejected {}; see {}.", loaded, std::ranges::count(rejects, '\n'),
                     printable(path));
}

int load_files(const Arguments& arguments) {
  LoadRequest request = parse_load_options(arguments);
  const LoadInputs inputs(arguments);
  request.files = inputs.files();
  if (request.keeps_rejects) check_rejects_file(arguments.text("rejects"), inputs);
  Submit submit = make_submit(arguments, "load", arguments.operands[0], encode(request));
  Session session(arguments, Intent::create);
  Client& client = session.client();
  submit.once = request.mode == LoadMode::append;
  submit.input_mark = mark_inputs(client, inputs, submit.once, !arguments.has("detach"));
  const JobId first_new_job = client.next_job();
  const JobStatus started = submit_with_uploads(session, inputs, request, submit);
  if (started.id < first_new_job && started.state == JobState::done)
    tell(fmt::format("Job {} had finished this load unwatched, so its rows are not added again.",
                     started.id));
  const auto job = follow_job(client, arguments, started);
  if (!job) {
    if (submit.once) acknowledge(client, started.id);
    return 0;
  }
  // First, so that a closed stdout cannot cost the rejects.
  const std::string outcome = take_output(arguments, job->output);
  print_column_types(arguments, client.table(submit.table));
  tell(outcome);
  if (submit.once) acknowledge(client, job->id);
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
      .summary = "Create or add to a table from CSV, JSON, Parquet, ORC, Iceberg or Delta",
      .example = "sidekey load flights flights.csv.gz --key year,month,day,carrier,flight,origin",
      .options = with_job_options(load_options()),
      .run = load_files};
}

}  // namespace sidekey
