#include "query/estimate.h"

#include <algorithm>
#include <cmath>

#include "indexes/entries/entry_kind.h"
#include "query/estimate.capnp.h"
#include "shared/codec/wire_bridge.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"

namespace sidekey {

SIDEKEY_WIRE_TYPE(EstimateRequest)
SIDEKEY_WIRE_TYPE(Estimates)

namespace {

// The sample is the first stripe at each of this many evenly spaced places.
constexpr size_t places_max = 128;
constexpr size_t sample_bytes_max = 8 * mebibyte;
constexpr size_t quantiles_max = 1000;
constexpr size_t quantile_bytes_max = 128;
constexpr uint32_t thinning = 4;

class DiscardingSink final : public FileSink {
 public:
  std::unique_ptr<WritableFile> create(const std::string& /*name*/,
                                       Durability /*durability*/) override {
    return std::make_unique<File>();
  }

 private:
  struct File final : WritableFile {
    void append(std::string_view /*bytes*/) override {}
    void finish() override {}
  };
};

class EntrySample {
 public:
  explicit EntrySample(const IndexDef& index) : index_(index) {}

  // Takes no more than a place's part of the memory.
  void add_place(std::span<const Entry> entries, size_t places) {
    for (const size_t limit = bytes_.size() + (sample_bytes_max / places);
         const Entry& entry : entries) {
      if (bytes_.size() >= limit) break;
      items_.push_back({.offset = static_cast<uint32_t>(bytes_.size()),
                        .columns_size = static_cast<uint32_t>(entry.columns_size),
                        .key_size = static_cast<uint32_t>(entry.key.size()),
                        .value_size = static_cast<uint32_t>(entry.value.size()),
                        .place = places_});
      bytes_.append(entry.key).append(entry.value);
    }
    ++places_;
  }

  IndexEstimate estimate(uint64_t entries) {
    if (items_.empty()) return {};
    std::ranges::sort(items_, {}, [&](const Item& item) { return key(item); });
    const auto sampled = static_cast<double>(items_.size());
    const auto all = static_cast<double>(entries);
    // Neighbours in a larger index have more in common. What an entry gains from a thinner sample
    // to this one, it is taken to gain again each time that the entries grow as much.
    const double each = stored_bytes_each(1);
    const double gain = all > sampled && places_ >= 2 * thinning
                            ? std::min(1.0, each / stored_bytes_each(thinning))
                            : 1;
    IndexEstimate estimate{
        .entries = entries,
        .raw_bytes = static_cast<uint64_t>(static_cast<double>(bytes_.size()) * all / sampled),
        .bytes = static_cast<uint64_t>(
            all * each * std::pow(gain, std::log(all / sampled) / std::log(thinning))),
        .scratch_bytes = static_cast<uint64_t>(all * each),
        .commonest_entries =
            static_cast<uint64_t>(static_cast<double>(longest_tie()) * all / sampled)};
    const size_t count = std::min(quantiles_max, items_.size());
    for (size_t i = 0; i < count; ++i)
      estimate.quantiles.emplace_back(
          key(items_[i * items_.size() / count]).substr(0, quantile_bytes_max));
    return estimate;
  }

 private:
  struct Item {
    uint32_t offset;
    uint32_t columns_size;
    uint32_t key_size;
    uint32_t value_size;
    uint32_t place;
  };

  [[nodiscard]] std::string_view key(const Item& item) const {
    return {&bytes_[item.offset], item.key_size};
  }

  // In a real file of the entries from every `stride`th place.
  [[nodiscard]] double stored_bytes_each(uint32_t stride) const {
    DiscardingSink nowhere;
    const auto writer = entry_kind_of(index_).writer(index_, nowhere, "the sample");
    for (const Item& item : items_)
      if (item.place % stride == 0) writer->add(key(item), {key(item).end(), item.value_size});
    const DataFile file = writer->finish();
    return static_cast<double>(file.bytes) / static_cast<double>(file.rows);
  }

  [[nodiscard]] size_t longest_tie() const {
    const auto columns = [&](const Item& item) { return key(item).substr(0, item.columns_size); };
    size_t longest = 0;
    for (size_t first = 0, i = 0; i < items_.size(); ++i) {
      if (columns(items_[i]) != columns(items_[first])) first = i;
      longest = std::max(longest, i + 1 - first);
    }
    return longest;
  }

  const IndexDef& index_;
  std::string bytes_;
  std::vector<Item> items_;
  uint32_t places_ = 0;
};

IndexEstimate estimate_index(FileCache& files, const Table& table, const TableSnapshot& snapshot,
                             const IndexDef& index) {
  Selection selection;
  select_index_cells(index, selection);
  EntryEncoder encoder(index, selection, table.schema.key);
  EntrySample sample(index);
  const auto add_place = [&](const Batch& batch, Rows rows, size_t places,
                             const RowDescriber& describe) {
    encoder.describe_rows_with(describe);
    sample.add_place(encoder.encode(batch, rows), places);
  };
  return sample.estimate(snapshot.sample(files, selection, places_max, add_place));
}

}  // namespace

Estimates estimate_indexes(FileCache& files, const Table& table, int64_t time_ms,
                           const EstimateRequest& request) {
  const auto snapshot = snapshot_of(table, time_ms);
  Estimates estimates;
  for (const IndexDef& index : request.indexes)
    estimates.indexes.push_back(estimate_index(files, table, *snapshot, index));
  return estimates;
}

}  // namespace sidekey
