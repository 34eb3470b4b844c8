// Cells laid out row by row: in index values, sparse pages and query results.
//
// A cell is a varint header and a payload. The header is 0 for a missing cell, 1 for a deleted
// one, and else the payload's size plus 2. Skipping a cell therefore needs no type.
#pragma once

#include <string>
#include <string_view>

#include "shared/codec/bytes.h"
#include "shared/model/value.h"

namespace sidekey {

constexpr uint64_t missing_cell_header = 0;
constexpr uint64_t deleted_cell_header = 1;
constexpr uint64_t sized_cell_header = 2;

constexpr size_t cell_bytes_max(Cell cell) { return varint_bytes_max + cell.bytes.size(); }

// REQUIRES: cell_bytes_max of room, however short the result.
inline char* put_cell(char* out, Form form, Cell cell) {
  if (!cell.present) return put_varint(out, missing_cell_header);
  if (form == Form::bytes)
    return put_bytes(put_varint(out, sized_cell_header + cell.bytes.size()), cell.bytes);
  const uint64_t zigzag = (static_cast<uint64_t>(cell.word) << 1) ^ (cell.word >> 63);
  const unsigned size = (std::bit_width(zigzag) + 7U) / 8;
  *out = static_cast<char>(sized_cell_header + size);
  std::memcpy(out + 1, &zigzag, sizeof zigzag);
  return out + 1 + size;
}

inline void append_cell(std::string& out, Form form, Cell cell) {
  append_with(out, cell_bytes_max(cell), [&](char* at) { return put_cell(at, form, cell); });
}

// Reading as Form::bytes gives the payload of a cell of either form.
inline Cell read_cell(ByteReader& in, Form form) {
  const uint64_t header = in.varint();
  if (header < sized_cell_header) return {};
  const std::string_view payload = in.take(header - sized_cell_header);
  if (form == Form::bytes) return Cell::of(payload);
  uint64_t zigzag = 0;
  for (size_t i = payload.size(); i-- > 0;)
    zigzag = (zigzag << 8) | static_cast<uint8_t>(payload[i]);
  return Cell::of(static_cast<int64_t>((zigzag >> 1) ^ -(zigzag & 1)));
}

// One of a list of (sized name, cell), in which names ascend. A missing cell is left out.
struct NamedCell {
  std::string_view name;
  std::string_view encoded;

  [[nodiscard]] Cell as(Form form) const {
    ByteReader in(encoded);
    return read_cell(in, form);
  }
};

inline NamedCell read_named_cell(ByteReader& in) {
  const std::string_view name = in.sized();
  const char* start = in.rest().begin();
  read_cell(in, Form::bytes);
  return {.name = name, .encoded = {start, in.rest().begin()}};
}

inline void append_named_cell(std::string& out, NamedCell cell) {
  append_sized(out, cell.name);
  out += cell.encoded;
}

inline void append_named_cell(std::string& out, std::string_view name, Form form, Cell cell) {
  append_sized(out, name);
  append_cell(out, form, cell);
}

// A named cell as a layer has it: perhaps deleted, and followed by its time, or 0 for the layer's.
struct TimedCell : NamedCell {
  int64_t time_ms = 0;

  [[nodiscard]] bool is_deleted() const { return encoded[0] == deleted_cell_header; }
};

inline TimedCell read_timed_cell(ByteReader& in) {
  TimedCell cell;
  static_cast<NamedCell&>(cell) = read_named_cell(in);
  cell.time_ms = static_cast<int64_t>(in.varint());
  return cell;
}

// A cell that is not present is written as deleted.
inline void append_timed_cell(std::string& out, std::string_view name, Form form, Cell cell,
                              int64_t time_ms) {
  append_sized(out, name);
  cell.present ? append_cell(out, form, cell) : append_varint(out, deleted_cell_header);
  append_varint(out, time_ms);
}

}  // namespace sidekey
