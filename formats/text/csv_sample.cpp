#include "formats/text/csv_sample.h"

#include <algorithm>
#include <span>

#include "formats/text/csv_splitter.h"

namespace sidekey {
namespace {

constexpr size_t sample_rows = 60;
constexpr size_t title_rows_max = 30;

struct SampleRow {
  std::string_view text;
  size_t lines_before = 0;
  size_t width = 0;
  size_t filled = 0;        // Fields that are not blank.
  size_t filled_width = 0;  // The fields up to the last that is not blank.
  size_t numbers = 0;       // Fields that start as numbers and dates do.
  bool starts_filled = false;
  bool broken = false;
  bool after_gap = false;
};
using SampleRows = std::span<const SampleRow>;

// Leaves out the rows that have no cell.
std::vector<SampleRow> take_sample(std::string_view text, bool ended, char delimiter,
                                   Quoting quoting) {
  std::vector<SampleRow> rows;
  CsvSplitter splitter({.delimiter = delimiter, .quoting = quoting, .padded = delimiter != ' '});
  bool after_gap = false;
  for (size_t lines = 0;
       !text.empty() && rows.size() < sample_rows && splitter.split(text, ended);) {
    const CsvRow& split = splitter.row();
    SampleRow row{.text = split.text,
                  .lines_before = lines,
                  .width = split.width,
                  .broken = split.stray.has_value(),
                  .after_gap = after_gap};
    for (const Field& field : split.fields) {
      const std::string_view cell = trimmed(field.text);
      if (cell.empty()) continue;
      ++row.filled;
      row.filled_width = field.column + 1;
      row.starts_filled |= field.column == 0;
      if (is_digit(cell[cell.size() > 1 && cell[0] == '-' ? 1 : 0])) ++row.numbers;
    }
    after_gap = row.filled == 0;
    if (!after_gap) rows.push_back(row);
    lines += split.lines;
    text.remove_prefix(split.size);
  }
  return rows;
}

bool most_fit(const SampleRow& header, SampleRows below) {
  const size_t fitting = std::ranges::count_if(below, [&](const SampleRow& row) {
    return !row.broken && row.width >= header.filled_width && row.filled_width <= header.width;
  });
  return !header.broken && (below.empty() || 2 * fitting > below.size());
}

size_t median_width(SampleRows rows) {
  std::vector<size_t> widths;
  for (const SampleRow& row : rows) widths.push_back(row.width);
  std::ranges::sort(widths);
  return widths.empty() ? 0 : widths[(widths.size() - 1) / 2];
}

enum class HeaderSigns : uint8_t { no, perhaps, yes };

// Whether `row` is the header, though rows with fewer cells stand above it.
HeaderSigns is_header(SampleRows above, const SampleRow& row, SampleRows below) {
  const auto all_above = [&](auto test) { return std::ranges::all_of(above, test); };
  const bool comments = all_above([](const SampleRow& each) { return each.text.starts_with('#'); });
  const bool singles = all_above([](const SampleRow& each) { return each.filled == 1; });
  const bool titles = all_above([&](const SampleRow& each) {
    return (each.filled == 1 && each.starts_filled) || each.width < row.width;
  });
  const bool has_words = row.numbers < row.filled;
  const bool stands_out = row.numbers == 0 && std::ranges::any_of(below, [](const SampleRow& each) {
                            return each.numbers > 0;
                          });
  if (!has_words || !most_fit(row, below)) return HeaderSigns::no;
  if (titles && comments) return HeaderSigns::yes;
  // As the last row it is more likely a footer, unless all that stands above it is one title.
  if (below.empty())
    return titles && singles && row.after_gap && above.size() == 1 ? HeaderSigns::yes
                                                                   : HeaderSigns::no;
  // Above a gap, rows of one width may as well be a short table, and this its footer.
  const bool table_above =
      above.size() > 1 && above[0].filled > 1 &&
      all_above([&](const SampleRow& each) { return each.width == above[0].width; });
  if (titles && row.after_gap)
    return table_above && !stands_out ? HeaderSigns::perhaps : HeaderSigns::yes;
  if (!singles && !row.after_gap && above.size() > 1) return HeaderSigns::no;
  if (titles && stands_out) return HeaderSigns::yes;
  if (stands_out || (titles && row.numbers == 0) || (singles && row.filled > 2))
    return HeaderSigns::perhaps;
  return HeaderSigns::no;
}

}  // namespace

HeaderGuess guess_header(std::string_view text, bool ended, char delimiter, Quoting quoting,
                         bool may_have_title) {
  const std::vector<SampleRow> rows = take_sample(text, ended, delimiter, quoting);
  const SampleRows sample = rows;
  HeaderGuess guess{.delimiter = delimiter, .found = !rows.empty()};
  if (rows.empty()) return guess;
  // Data frames leave their index unnamed.
  if (!rows[0].starts_filled && rows[0].filled + 1 == rows[0].width) may_have_title = false;
  size_t header = 0;
  size_t most_filled = rows[0].filled;
  for (size_t i = 1; may_have_title && header == 0 && i < std::min(rows.size(), title_rows_max);
       ++i) {
    if (rows[i].filled <= most_filled) continue;
    most_filled = rows[i].filled;
    const HeaderSigns verdict = is_header(sample.first(i), rows[i], sample.subspan(i + 1));
    if (verdict == HeaderSigns::no) continue;
    header = i;
    guess.title = rows[0].text;
    guess.sure = verdict == HeaderSigns::yes;
  }
  // A comment with commas in it may be as wide as the header; but some headers are comments.
  if (may_have_title && header == 0 && rows[0].text.starts_with("# ")) {
    const auto plain = std::ranges::find_if(
        rows, [](const SampleRow& each) { return !each.text.starts_with('#'); });
    if (plain != rows.end() && plain->numbers == 0) {
      header = plain - rows.begin();
      guess.title = rows[0].text;
      guess.sure = std::ranges::none_of(sample.first(header), [&](const SampleRow& comment) {
        return most_fit(comment, sample.subspan(header));
      });
    }
  }
  const SampleRow& row = rows[header];
  const SampleRows below = sample.subspan(header + 1);
  guess.offset = row.text.data() - text.data();
  guess.lines_before = row.lines_before;
  guess.width = row.width;
  guess.text = row.text;
  guess.has_numbers = row.numbers > 0 && !below.empty() && row.numbers >= below[0].numbers;
  guess.fits = most_fit(row, below);
  guess.next_fits = most_fit(row, below.first(below.empty() ? 0 : 1));
  guess.row_width = median_width(below.empty() ? sample.subspan(header) : below);
  return guess;
}

}  // namespace sidekey
