#include "cli/dry_run.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/printing.h"
#include "cli/server_options.h"
#include "cli/session.h"
#include "client/advice/share.h"
#include "client/listing.h"
#include "indexes/entries/entry_kind.h"
#include "indexes/global/spec.h"
#include "jobs/build/index_scan.h"
#include "jobs/job_kind.h"
#include "jobs/shuffle/shuffle.h"
#include "jobs/shuffle/sizes.h"
#include "query/estimate.h"
#include "shared/codec/wire.h"

namespace sidekey {
namespace {

// Admitting a job is pure, so it can be tried here on a copy of the table.
std::vector<IndexDef> definitions_of(const Table& table, const Submit& build, uint32_t slots) {
  const Catalog catalog{.revision = table.revision, .tables = {{table.name, table}}};
  const std::map<JobId, Job> no_jobs;
  const Planning planning{.catalog = catalog, .jobs = no_jobs, .slots = slots, .time_ms = 0};
  std::vector<IndexDef> definitions;
  for (const ScanStream& stream :
       decode<IndexScan>(find_kind(job_kinds(), build.kind).admit(planning, 0, build).spec)
           .streams) {
    if (kind_of(stream.def).as_entries() == nullptr)
      refuse("--dry-run is for global and table indexes");
    definitions.push_back(stream.def);
  }
  return definitions;
}

// For each index, where a build would cut it if it were given no split keys.
std::vector<std::vector<std::string>> sampled_split_keys(const Estimates& estimates,
                                                         uint32_t slots) {
  const auto volume_of = [](const IndexEstimate& index) {
    return Volume{.weight = index.raw_bytes + (index.entries * entry_weight)};
  };
  Volume in_all;
  for (const IndexEstimate& index : estimates.indexes) in_all.weight += volume_of(index).weight;
  std::vector<std::vector<std::string>> split_keys;
  for (const IndexEstimate& index : estimates.indexes) {
    std::vector<Sample> samples;
    samples.reserve(index.quantiles.size());
    for (const std::string& key : index.quantiles)
      samples.push_back({.key = key, .weight = volume_of(index).weight / index.quantiles.size()});
    const uint64_t shares =
        StreamSizes(volume_of(index), in_all, slots, default_fan_in).shares_wanted();
    std::vector<std::string>& keys = split_keys.emplace_back();
    for (KeyRange& range : even_ranges(std::move(samples), shares))
      if (!range.start.empty()) keys.push_back(std::move(range.start));
  }
  return split_keys;
}

size_t largest_partition(const std::vector<std::string>& quantiles,
                         const std::vector<std::string>& split_keys) {
  std::vector<size_t> counts(split_keys.size() + 1);
  for (const std::string& key : quantiles)
    ++counts[std::ranges::upper_bound(split_keys, key) - split_keys.begin()];
  return std::ranges::max(counts);
}

// As --split-keys takes them. That flag takes only the leading column, so split keys that share its
// value are printed once.
std::string describe(const IndexDef& index, const std::vector<std::string>& split_keys) {
  std::vector<std::string> shown;
  for (const std::string& key : split_keys)
    if (std::string text = format_split_key(index, key);
        text.starts_with("\\x01") && (shown.empty() || shown.back() != text))
      shown.push_back(std::move(text));
  return shown.empty() ? "" : fmt::format("[{}]", fmt::join(shown, ","));
}

}  // namespace

int print_dry_run(const Arguments& arguments, const Submit& build) {
  if (arguments.has("detach")) fail(ErrorKind::usage, "--dry-run starts no job to detach from");
  Session session(arguments, Intent::read);
  Client& client = session.client();
  uint32_t slots = 0;
  for (const ProcessStatus& process : client.call<ProcessList>(ListProcesses()).processes)
    slots += process.slots;
  slots = slots == 0 ? thread_count(worker_options(arguments)) : slots;

  const EstimateRequest request{.indexes = definitions_of(client.table(build.table), build, slots)};
  const auto estimates = decode<Estimates>(
      client
          .call<ReadResult>(
              Read{.table = build.table, .kind = estimate_read, .params = encode(request)})
          .bytes);
  const auto sampled = sampled_split_keys(estimates, slots);
  Listing listing{.columns = {text_column("name"), text_column("kind"), number_column("entries"),
                              number_column("bytes"), number_column("scratch_bytes"),
                              share_column("skew"), number_column("partitions"),
                              share_column("largest_partition"), text_column("split_keys")}};
  for (size_t i = 0; i < request.indexes.size(); ++i) {
    const IndexDef& index = request.indexes[i];
    const IndexEstimate& estimate = estimates.indexes.at(i);
    const EntryKind& kind = entry_kind_of(index);
    const bool samples = kind.has_split_keys() && index.split_keys.empty();
    const std::vector<std::string> split_keys = samples ? sampled[i] : kind.cuts(index);
    listing.add(
        {text_cell(index.name), text_cell(index.kind), number_cell(estimate.entries),
         number_cell(estimate.bytes), number_cell(estimate.scratch_bytes),
         share_cell(estimate.commonest_entries, estimate.entries),
         number_cell(split_keys.size() + 1),
         share_cell(largest_partition(estimate.quantiles, split_keys), estimate.quantiles.size()),
         text_cell(kind.has_split_keys() ? describe(index, split_keys) : "")});
  }
  print_listing(listing, output_format(arguments));
  tell("These are estimates from a sample. Nothing was built.");
  return 0;
}

}  // namespace sidekey
