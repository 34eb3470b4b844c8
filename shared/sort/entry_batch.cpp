#include "shared/sort/entry_batch.h"

namespace sidekey {

std::span<const KeyValue> EntryBatches::next() {
  // Both fit the processor's first cache together.
  constexpr size_t batch_bytes = 8192;
  constexpr size_t batch_entries = 256;
  if (!has_more_) return {};
  const auto room_needed = [&] {
    return entries_.key().size() + entries_.value().size() + padding_bytes;
  };
  bytes_.resize(std::max({bytes_.size(), batch_bytes, room_needed()}));
  batch_.resize(batch_entries);
  char* out = bytes_.data();
  const char* const end = out + bytes_.size();
  KeyValue* entry = batch_.data();
  const KeyValue* const last = entry + batch_entries;
  for (; has_more_ && entry != last && std::cmp_less_equal(room_needed(), end - out);
       has_more_ = entries_.next()) {
    char* const key = out;
    char* const value = put_padded(key, entries_.key());
    out = put_padded(value, entries_.value());
    *entry++ = {.key = {key, value}, .value = {value, out}};
  }
  return {batch_.data(), entry};
}

}  // namespace sidekey
