#include "shared/sort/merger.h"

#include <deque>

namespace sidekey {
namespace {

constexpr size_t fan_in_max = 64;

DataFile merge_into_run(Merger merger, TaskContext& context) {
  RunWriter run(context.store(), context.new_file_name("run"));
  for (size_t count = 0; merger.next(); ++count) {
    run.add(merger.key(), merger.shared(), merger.value());
    if (count % 4096 == 0) context.advance(0);
  }
  return run.finish();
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
  Contender rises = play_first_round((2 * node) + 1);
  play(losers_[node], rises);
  return rises;
}

void Merger::break_tie(Contender& stays, Contender& rises) const {
  if (code_of(stays) == exhausted) return;
  const std::string_view staying = run_of(stays).key();
  const std::string_view rising = run_of(rises).key();
  const size_t offset = common_prefix(staying, rising, offset_of(stays));
  Contender loser = contender(static_cast<uint32_t>(stays), staying, offset);
  const Contender other = contender(static_cast<uint32_t>(rises), rising, offset);
  if (loser < other) {
    rises = stays;
    loser = other;
  }
  stays = loser;
}

Merger merge_runs(std::span<const DataFile> runs, const KeyRange& range, TaskContext& context) {
  std::deque<DataFile> waiting(std::from_range, runs);
  while (true) {
    std::vector<std::unique_ptr<RunReader>> readers;
    size_t memory_bytes = 0;
    for (; !waiting.empty() && readers.size() < fan_in_max; waiting.pop_front()) {
      auto reader = std::make_unique<RunReader>(context.store(), waiting.front(), range);
      if (reader->memory_bytes() == 0) continue;
      memory_bytes += reader->memory_bytes();
      if (memory_bytes > context.memory_bytes() / 2 && readers.size() >= 2) break;
      readers.push_back(std::move(reader));
    }
    if (waiting.empty()) return Merger(std::move(readers));
    waiting.push_back(merge_into_run(Merger(std::move(readers)), context));
  }
}

}  // namespace sidekey
