#include "shared/sort/merger.h"

#include <deque>

#include "shared/sort/format_1_run.h"
#include "shared/sort/run_writer.h"

namespace sidekey {
namespace {

// A reader holds at least one block as it is stored, and one expanded.
uint64_t least_memory_for(const RunSlice& slice) { return 2 * slice.block_bytes_max; }

// Each slice gets a window in proportion to its size, so if all fit, each is fetched whole.
Merger open_slices(std::span<const RunSlice> slices, const KeyRange& range, Store& store,
                   uint64_t memory_bytes) {
  uint64_t bytes = 0;
  uint64_t expanded_bytes = 0;
  for (const RunSlice& slice : slices) {
    bytes += slice.bytes;
    expanded_bytes += slice.block_bytes_max;
  }
  const double share = static_cast<double>(memory_bytes - std::min(memory_bytes, expanded_bytes)) /
                       static_cast<double>(std::max<uint64_t>(bytes, 1));
  std::vector<std::unique_ptr<RunReader>> readers;
  std::vector<PartRead> fetches;
  for (const RunSlice& slice : slices) {
    const auto affordable = static_cast<uint64_t>(share * static_cast<double>(slice.bytes));
    const size_t window = std::max(std::min(affordable, store.part_bytes_max()),
                                   slice.block_bytes_max + run_block_header_bytes);
    readers.push_back(std::make_unique<RunReader>(store, slice, range, window));
    fetches.push_back(readers.back()->first_fetch());
  }
  store.read_parts(fetches);
  return Merger(std::move(readers));
}

}  // namespace

Merger::Merger(std::vector<std::unique_ptr<RunReader>> runs)
    : runs_(std::move(runs)), losers_(runs_.size()) {
  if (!runs_.empty()) winner_ = play_first_round(1);
}

Merger::Contender Merger::play_first_round(size_t node) {
  if (node >= runs_.size()) {
    const uint32_t number = node - runs_.size();
    return runs_[number]->first() ? contender(number, runs_[number]->key(), 0)
                                  : Contender{exhausted} << 32;
  }
  losers_[node] = play_first_round(2 * node);
  return play(losers_[node], play_first_round((2 * node) + 1));
}

Merger::Contender Merger::break_tie(Contender& stays, Contender rises) const {
  if (code_of(stays) == exhausted) return rises;
  const std::string_view staying = run_of(stays).key();
  const std::string_view rising = run_of(rises).key();
  const size_t offset = common_prefix_of_padded(staying, rising, offset_of(stays));
  const Contender of_staying = contender(static_cast<uint32_t>(stays), staying, offset);
  const Contender of_rising = contender(static_cast<uint32_t>(rises), rising, offset);
  // The winner keeps its code. Which one wins is as good as random, so there is no branch.
  const Contender winner = rises ^ ((rises ^ stays) & -Contender{of_staying < of_rising});
  stays = std::max(of_staying, of_rising);
  return winner;
}

Merger merge_slices(std::span<const RunSlice> slices, const KeyRange& range, TaskContext& context) {
  const uint64_t budget = context.memory_bytes() / 2;
  std::deque<RunSlice> waiting;
  for (const RunSlice& slice : slices)
    waiting.push_back(is_of_format_1(slice) ? upgrade_run(slice, range, context) : slice);
  while (true) {
    std::vector<RunSlice> taken;
    for (uint64_t needed = 0; !waiting.empty(); waiting.pop_front()) {
      needed += least_memory_for(waiting.front());
      if (needed > budget && taken.size() >= 2) break;
      taken.push_back(std::move(waiting.front()));
    }
    Merger entries = open_slices(taken, range, context.store(), budget);
    if (waiting.empty()) return entries;
    if (const auto run = merge_into_run(std::move(entries), {}, context, /*counts_rows=*/false))
      waiting.push_back(slice_of(run->file, run->index(), {}));
  }
}

std::optional<WrittenRun> merge_into_run(Merger entries, std::span<const std::string_view> cuts,
                                         TaskContext& context, bool counts_rows) {
  constexpr uint64_t entries_per_report = 4096;
  if (!entries.next()) return std::nullopt;
  RunWriter run(context.store(), context.new_file_name("run"), RunMarks::where_asked);
  auto cut = cuts.begin();
  uint64_t count = 0;
  for (bool more = true; more; more = entries.next()) {
    for (; cut != cuts.end() && *cut <= entries.key(); ++cut) run.mark(*cut);
    run.add(entries.key(), entries.shared(), entries.value());
    if (++count % entries_per_report == 0) context.advance(counts_rows ? entries_per_report : 0);
  }
  // One mark at the end serves all the cuts after the last entry.
  if (cut != cuts.end()) run.mark(*cut);
  return run.finish();
}

}  // namespace sidekey
