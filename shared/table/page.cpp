#include "shared/table/page.h"

#include <algorithm>

#include "shared/codec/bytes.h"

namespace sidekey {
namespace {

// Bits 2 and 3 are kept for a bitmap of deleted cells and for a time per cell.
constexpr uint8_t word_form_flag = 1;
constexpr uint8_t presence_flag = 2;

// A number is stored as its distance from the smallest, in the fewest of 0, 1, 2, 4 or 8 bytes.
template <class Number>
void append_packed(std::string& page, const Column& column, Number number) {
  int64_t low = std::numeric_limits<int64_t>::max();
  int64_t high = std::numeric_limits<int64_t>::min();
  const auto counts = [&](size_t row) {
    return column.form == Form::bytes || column.present[row] != 0;
  };
  for (size_t row = 0; row < column.size(); ++row) {
    if (!counts(row)) continue;
    low = std::min(low, number(row));
    high = std::max(high, number(row));
  }
  const auto base = static_cast<uint64_t>(low);
  const uint64_t spread = low < high ? static_cast<uint64_t>(high) - base : 0;
  const unsigned width = spread == 0 ? 0 : std::bit_ceil((std::bit_width(spread) + 7U) / 8);
  append_fixed(page, base);
  append_fixed(page, static_cast<uint8_t>(width));
  append_with(page, (column.size() * width) + sizeof base, [&](char* out) {
    for (size_t row = 0; row < column.size(); ++row, out += width) {
      const uint64_t distance = counts(row) ? static_cast<uint64_t>(number(row)) - base : 0;
      std::memcpy(out, &distance, sizeof distance);
    }
    return out;
  });
}

template <class Distance>
void unpack(ByteReader& in, uint64_t base, std::vector<int64_t>& numbers) {
  const char* packed = in.take(numbers.size() * sizeof(Distance)).begin();
  for (int64_t& number : numbers) {
    number = static_cast<int64_t>(base + load<Distance>(packed));
    packed += sizeof(Distance);
  }
}

void read_packed(ByteReader& in, std::vector<int64_t>& numbers) {
  const auto base = in.fixed<uint64_t>();
  switch (in.fixed<uint8_t>()) {
    case 0: std::ranges::fill(numbers, static_cast<int64_t>(base)); break;
    case 1: unpack<uint8_t>(in, base, numbers); break;
    case 2: unpack<uint16_t>(in, base, numbers); break;
    case 4: unpack<uint32_t>(in, base, numbers); break;
    case 8: unpack<uint64_t>(in, base, numbers); break;
    default: fail(ErrorKind::corrupt, "a page has numbers of an unknown width");
  }
}

}  // namespace

void encode_page(const Column& column, std::string& page) {
  const bool gaps = std::ranges::contains(column.present, 0);
  page.clear();
  page += static_cast<char>((column.form == Form::word ? word_form_flag : 0) |
                            (gaps ? presence_flag : 0));
  append_varint(page, column.size());
  for (size_t first = 0; gaps && first < column.size(); first += 8) {
    unsigned bits = 0;
    for (size_t row = first; row < std::min(first + 8, column.size()); ++row)
      bits |= column.present[row] << (row - first);
    page += static_cast<char>(bits);
  }
  if (column.form == Form::word) {
    append_packed(page, column, [&](size_t row) { return column.words[row]; });
  } else {
    append_packed(page, column,
                  [&](size_t row) -> int64_t { return std::ssize(column.text(row)); });
    page += column.bytes;
  }
}

void decode_page(std::string_view page, Column& column) {
  ByteReader in(page);
  const auto flags = in.fixed<uint8_t>();
  const uint64_t rows = in.varint();
  if ((flags & ~(word_form_flag | presence_flag)) != 0 || rows > page_rows_max)
    fail(ErrorKind::corrupt, "a page has an unknown header");
  column.form = (flags & word_form_flag) != 0 ? Form::word : Form::bytes;
  column.present.assign(rows, 1);
  if ((flags & presence_flag) != 0) {
    const std::string_view bitmap = in.take((rows + 7) / 8);
    for (size_t row = 0; row < rows; ++row)
      column.present[row] = (bitmap[row / 8] >> (row % 8)) & 1;
  }
  column.words.resize(rows);
  read_packed(in, column.words);
  column.bytes = in.rest();
  if (column.form == Form::word) return;
  uint64_t end = 0;
  for (int64_t& length : column.words) {
    if (static_cast<uint64_t>(length) > column.bytes.size() - end)
      fail(ErrorKind::corrupt, "a page's values pass its end");
    end += length;
    length = static_cast<int64_t>(end);
  }
}

}  // namespace sidekey
