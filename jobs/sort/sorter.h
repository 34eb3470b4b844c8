#pragma once

#include "jobs/job_kind.h"
#include "jobs/sort/radix_sort.h"
#include "jobs/sort/shuffle.h"

namespace sidekey {

// Sorts one stream of a map task into runs, writing one each time that its memory is full.
//
// A key is a head and a tail, and only heads are sorted. That is enough because the sort is
// stable, and it keeps row keys out of the sort: rows are scanned in their order.
class Sorter {
 public:
  // With `sample_tails` off, no share will start between two keys that have the same head.
  Sorter(TaskContext& context, uint32_t stream, size_t memory_bytes, bool sample_tails);
  Sorter(const Sorter&) = delete;
  Sorter& operator=(const Sorter&) = delete;
  ~Sorter();

  // REQUIRES: no head is a proper prefix of another; for one head, tails arrive in order; the key
  // is within its limit, and the value within read_row_bytes_max.
  void add(std::string_view key, size_t head_size, std::string_view value) {
    const size_t size = sizeof(Header) + key.size() + value.size();
    if (used_ + size + (count_ * sorting_bytes_each) > memory_bytes_ && count_ > 0) write_run();
    const Header header{.value_size = static_cast<uint32_t>(value.size()),
                        .key_size = static_cast<uint16_t>(key.size()),
                        .head_size = static_cast<uint16_t>(head_size)};
    std::memcpy(memory_ + used_, &header, sizeof header);
    put_bytes(put_bytes(memory_ + used_ + sizeof header, key), value);
    used_ += size;
    ++count_;
  }

  // Adds the runs to `files`.
  std::vector<Sample> finish(std::vector<DataFile>& files);

 private:
  // Entries lie one after another as a header, a key and a value.
  struct Header {
    uint32_t value_size;
    uint16_t key_size;
    uint16_t head_size;
  };
  static constexpr size_t sorting_bytes_each = 2 * sizeof(SortItem);

  [[nodiscard]] Header header_of(const SortItem& item) const {
    return load<Header>(memory_ + item.offset - sizeof(Header));
  }
  std::span<SortItem> sort();
  void sample(std::span<const SortItem> sorted, uint64_t seed);
  void write_run();

  TaskContext& context_;
  uint32_t stream_;
  size_t memory_bytes_;
  bool sample_tails_;
  size_t mapped_bytes_;
  char* memory_;
  size_t used_ = 0;
  size_t count_ = 0;
  std::vector<DataFile> runs_;
  std::vector<Sample> samples_;
};

}  // namespace sidekey
