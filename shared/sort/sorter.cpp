#include "shared/sort/sorter.h"

#include "shared/codec/common_prefix.h"
#include "shared/model/limits.h"
#include "shared/sort/run_writer.h"

namespace sidekey {
namespace {

constexpr size_t samples_per_run = 64;
constexpr size_t sample_bytes_max = 512;
constexpr size_t mark_bytes_per_task_max = 32 * kibibyte;

}  // namespace

size_t samples_per_task(uint32_t tasks) {
  constexpr size_t in_all = 65'536;
  return std::clamp<size_t>(in_all / std::max(tasks, 1U), 8, samples_per_run);
}

// Few tasks mean no merge phase, so their runs are cut into many slices, which needs many marks.
size_t marks_per_task(uint32_t tasks) {
  constexpr size_t in_all = 32'768;
  return std::clamp<size_t>(in_all / std::max(tasks, 1U), 32, 1024);
}

void Sorter::sample(std::span<const uint32_t> sorted, uint64_t seed) {
  const size_t count = std::min(samples_per_run, sorted.size());
  // Without the shift, all runs would sample the same few quantiles.
  const size_t shift = seed % sorted.size();
  for (size_t i = 0; i < count; ++i) {
    const uint32_t place = sorted[((i * sorted.size()) + shift) / count];
    const std::string_view key = sample_tails_ ? buffer_.key_at(place) : buffer_.head_at(place);
    samples_.push_back({.key = std::string(key.substr(0, sample_bytes_max)),
                        .weight = (buffer_.bytes() + (sorted.size() * entry_weight)) / count});
  }
}

void Sorter::write_run() {
  const std::span<const uint32_t> sorted = buffer_.sort();
  context_.advance(0);
  RunWriter run(context_.store(), context_.new_file_name("run"), RunMarks::at_blocks);
  std::string_view previous;
  buffer_.gather(sorted, [&](std::string_view key, std::string_view value) {
    run.add(key, common_prefix_of_padded(previous, key), value);
    previous = key;
  });
  // This mark spares the shares after the run's last key a fetch.
  if (previous.size() < run_mark_bytes_max) run.mark(std::string(previous) + '\0');
  DataFile& file = runs_.emplace_back(run.finish()).file;
  file.stream = stream_;
  sample(sorted, file.checksum);
  buffer_.clear();
}

SortedRuns Sorter::finish(std::vector<DataFile>& files, uint32_t tasks) {
  if (buffer_.count() > 0) write_run();
  size_t marks = 0;
  size_t mark_bytes = 0;
  for (const WrittenRun& run : runs_) {
    marks += run.marks.size();
    for (const RunMark& mark : run.marks) mark_bytes += mark.key.size();
  }
  const size_t step =
      1 + std::max(marks / marks_per_task(tasks), mark_bytes / mark_bytes_per_task_max);
  SortedRuns sorted{.samples = std::move(samples_)};
  for (const WrittenRun& run : runs_) {
    files.push_back(run.file);
    sorted.indexes.push_back(run.index(step));
  }
  if (const size_t most = samples_per_task(tasks); sorted.samples.size() > most)
    sorted.samples = pick_samples(std::move(sorted.samples), most, runs_[0].file.checksum);
  return sorted;
}

}  // namespace sidekey
