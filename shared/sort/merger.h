#pragma once

#include <span>
#include <utility>

#include "shared/sort/run_reader.h"
#include "shared/task/task_context.h"

namespace sidekey {

// Merges runs with a tree of losers.
//
// Each contender carries a code: where its key first differs from the key that last beat it, and
// the byte there. Two codes against the same key order their keys, so most matches compare two
// integers, and a run's own prefix lengths give each new entry its code.
class Merger {
 public:
  explicit Merger(std::vector<std::unique_ptr<RunReader>> runs);

  // Returns whether there was another entry.
  bool next() {
    if (std::exchange(started_, true)) replace_winner();
    return code_of(winner_) != exhausted;
  }

  // Both are padded (bytes.h).
  [[nodiscard]] std::string_view key() const { return run_of(winner_).key(); }
  [[nodiscard]] std::string_view value() const { return run_of(winner_).value(); }
  // What the key has in common with the one before it.
  [[nodiscard]] size_t shared() const { return offset_of(winner_); }

 private:
  // A code above a run's number, so that comparing contenders compares codes.
  using Contender = uint64_t;
  static constexpr uint32_t exhausted = ~uint32_t{0};

  static uint32_t code_of(Contender contender) { return contender >> 32; }
  static size_t offset_of(Contender contender) {
    return run_key_bytes_max - (code_of(contender) >> 9);
  }
  [[nodiscard]] RunReader& run_of(Contender contender) const {
    return *runs_[static_cast<uint32_t>(contender)];
  }
  static Contender contender(uint32_t run, size_t offset, uint64_t byte_plus_one) {
    return ((((run_key_bytes_max - offset) << 9) | byte_plus_one) << 32) | run;
  }
  static Contender contender(uint32_t run, std::string_view key, size_t offset) {
    return contender(run, offset, offset < key.size() ? static_cast<uint8_t>(key[offset]) + 1 : 0);
  }

  // Leaves the loser in `stays`, with its code against the winner, and returns the winner.
  Contender play(Contender& stays, Contender rises) const {
    if (code_of(stays) == code_of(rises)) return break_tie(stays, rises);
    const Contender smaller = std::min(stays, rises);
    stays ^= rises ^ smaller;
    return smaller;
  }

  void replace_winner() {
    const auto number = static_cast<uint32_t>(winner_);
    RunReader& run = *runs_[number];
    Contender rises = run.next() ? contender(number, run.shared(), run.first_unshared())
                                 : Contender{exhausted} << 32;
    Contender* const losers = losers_.data();
    for (size_t node = (runs_.size() + number) / 2; node > 0; node /= 2)
      rises = play(losers[node], rises);
    winner_ = rises;
  }

  Contender break_tie(Contender& stays, Contender rises) const;
  Contender play_first_round(size_t node);

  std::vector<std::unique_ptr<RunReader>> runs_;
  std::vector<Contender> losers_;
  Contender winner_ = Contender{exhausted} << 32;
  bool started_ = false;
};

// The entries that `slices` have in `range`. Slices beyond what memory allows are first merged into
// fewer, larger ones.
Merger merge_slices(std::span<const RunSlice> slices, const KeyRange& range, TaskContext& context);

// Writes the entries as one run, with a mark at each of `cuts`. Nothing if there are no entries.
// With `counts_rows`, they are reported as the task's progress.
std::optional<WrittenRun> merge_into_run(Merger entries, std::span<const std::string_view> cuts,
                                         TaskContext& context, bool counts_rows);

}  // namespace sidekey
