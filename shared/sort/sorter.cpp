#include "shared/sort/sorter.h"

#include "shared/sort/run.h"

namespace sidekey {
namespace {

constexpr size_t samples_per_task = 64;
constexpr size_t sample_bytes_max = 512;

}  // namespace

void Sorter::sample(std::span<const SortItem> sorted, uint64_t seed) {
  const size_t count = std::min(samples_per_task, sorted.size());
  // Without the shift, all runs would sample the same few quantiles.
  const size_t shift = seed % sorted.size();
  for (size_t i = 0; i < count; ++i) {
    const SortItem& item = sorted[((i * sorted.size()) + shift) / count];
    const std::string_view key = buffer_.key_of(item);
    const size_t size = std::min<size_t>(sample_tails_ ? key.size() : item.size, sample_bytes_max);
    samples_.push_back({.key = std::string(key.substr(0, size)),
                        .weight = (buffer_.bytes() + (sorted.size() * entry_weight)) / count});
  }
}

void Sorter::write_run() {
  const std::span<const SortItem> sorted = buffer_.sort();
  context_.advance(0);
  RunWriter run(context_.store(), context_.new_file_name("run"));
  std::string_view previous;
  buffer_.gather(sorted, [&](std::string_view key, std::string_view value) {
    run.add(key, common_prefix(previous, key), value);
    previous = key;
  });
  runs_.push_back(run.finish());
  runs_.back().stream = stream_;
  sample(sorted, runs_.back().checksum);
  buffer_.clear();
}

std::vector<Sample> Sorter::finish(std::vector<DataFile>& files) {
  if (buffer_.count() > 0) write_run();
  files.append_range(runs_);
  if (runs_.size() > 1) thin_samples(samples_, samples_per_task);
  return std::move(samples_);
}

}  // namespace sidekey
