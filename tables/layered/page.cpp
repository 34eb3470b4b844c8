#include "tables/layered/page.h"

#include <algorithm>

#include "shared/base/vectorised.h"
#include "shared/codec/bytes.h"

namespace sidekey {
namespace {

constexpr uint8_t word_form_flag = 1;
constexpr uint8_t presence_flag = 2;
constexpr uint8_t deletes_flag = 4;
constexpr uint8_t times_flag = 8;

// A number is stored as its distance from the smallest, in the fewest of 0, 1, 2, 4 or 8 bytes.
template <class Counts, class Number>
void append_packed(std::string& page, size_t rows, Counts counts, Number number) {
  int64_t low = std::numeric_limits<int64_t>::max();
  int64_t high = std::numeric_limits<int64_t>::min();
  for (size_t row = 0; row < rows; ++row) {
    if (!counts(row)) continue;
    low = std::min(low, number(row));
    high = std::max(high, number(row));
  }
  const auto base = static_cast<uint64_t>(low);
  const uint64_t spread = low < high ? static_cast<uint64_t>(high) - base : 0;
  const unsigned width = spread == 0 ? 0 : std::bit_ceil((std::bit_width(spread) + 7U) / 8);
  append_fixed(page, base);
  append_fixed(page, static_cast<uint8_t>(width));
  append_with(page, (rows * width) + sizeof base, [&](char* out) {
    for (size_t row = 0; row < rows; ++row, out += width) {
      const uint64_t distance = counts(row) ? static_cast<uint64_t>(number(row)) - base : 0;
      std::memcpy(out, &distance, sizeof distance);
    }
    return out;
  });
}

template <class Distance>
SIDEKEY_VECTORISED void unpack(const char* __restrict packed, uint64_t base, size_t rows,
                               int64_t* __restrict numbers) {
  for (size_t row = 0; row < rows; ++row) {
    Distance distance = 0;
    __builtin_memcpy(&distance, packed + (row * sizeof distance), sizeof distance);
    numbers[row] = static_cast<int64_t>(base + distance);
  }
}

void read_packed(ByteReader& in, size_t rows, std::vector<int64_t>& numbers) {
  const auto base = in.fixed<uint64_t>();
  const size_t width = in.fixed<uint8_t>();
  const char* packed = in.take(rows * width).begin();
  numbers.resize(rows);
  switch (width) {
    case 0: std::ranges::fill(numbers, static_cast<int64_t>(base)); break;
    case 1: unpack<uint8_t>(packed, base, rows, numbers.data()); break;
    case 2: unpack<uint16_t>(packed, base, rows, numbers.data()); break;
    case 4: unpack<uint32_t>(packed, base, rows, numbers.data()); break;
    case 8: unpack<uint64_t>(packed, base, rows, numbers.data()); break;
    default: fail(ErrorKind::corrupt, "a page has numbers of an unknown width");
  }
}

void append_bitmap(std::string& page, const Column& column, CellState state) {
  for (size_t first = 0; first < column.size(); first += 8) {
    unsigned bits = 0;
    for (size_t row = first; row < std::min(first + 8, column.size()); ++row)
      bits |= (column.present[row] == state ? 1U : 0U) << (row - first);
    page += static_cast<char>(bits);
  }
}

void read_bitmap(ByteReader& in, Column& column, CellState state) {
  const std::string_view bitmap = in.take((column.size() + 7) / 8);
  for (size_t row = 0; row < column.size(); ++row)
    if (((bitmap[row / 8] >> (row % 8)) & 1) != 0) column.present[row] = state;
}

}  // namespace

void encode_page(const Column& column, std::string& page) {
  const bool deletes = std::ranges::contains(column.present, deleted_state);
  const bool gaps = deletes || std::ranges::contains(column.present, missing_state);
  page.clear();
  page += static_cast<char>((column.form == Form::word ? word_form_flag : 0) |
                            (gaps ? presence_flag : 0) | (deletes ? deletes_flag : 0) |
                            (column.times.empty() ? 0 : times_flag));
  const size_t rows = column.size();
  append_varint(page, rows);
  if (gaps) append_bitmap(page, column, present_state);
  if (deletes) append_bitmap(page, column, deleted_state);
  if (!column.times.empty())
    append_packed(
        page, rows, [&](size_t row) { return column.present[row] != missing_state; },
        [&](size_t row) { return column.times[row]; });
  if (column.form == Form::word) {
    append_packed(
        page, rows, [&](size_t row) { return column.present[row] == present_state; },
        [&](size_t row) { return column.words[row]; });
  } else {
    append_packed(
        page, rows, [](size_t /*row*/) { return true; },
        [&](size_t row) -> int64_t { return std::ssize(column.text(row)); });
    page += column.bytes;
  }
}

void decode_page(std::string_view page, Column& column) {
  ByteReader in(page);
  const auto flags = in.fixed<uint8_t>();
  const uint64_t rows = in.varint();
  if (flags >= 2 * times_flag || rows > page_rows_max)
    fail(ErrorKind::corrupt, "a page has an unknown header");
  const auto has = [&](uint8_t flag) { return (flags & flag) != 0; };
  column.form = has(word_form_flag) ? Form::word : Form::bytes;
  column.present.assign(rows, has(presence_flag) ? missing_state : present_state);
  if (has(presence_flag)) read_bitmap(in, column, present_state);
  if (has(deletes_flag)) read_bitmap(in, column, deleted_state);
  has(times_flag) ? read_packed(in, rows, column.times) : column.times.clear();
  read_packed(in, rows, column.words);
  column.bytes = in.rest();
  if (column.form == Form::word) return;
  const uint64_t size = column.bytes.size();
  uint64_t end = 0;
  for (int64_t& length : column.words) {
    if (static_cast<uint64_t>(length) > size - end)
      fail(ErrorKind::corrupt, "a page's values pass its end");
    end += length;
    length = static_cast<int64_t>(end);
  }
}

}  // namespace sidekey
