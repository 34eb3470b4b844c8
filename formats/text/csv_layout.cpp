#include "formats/text/csv_layout.h"

#include <algorithm>

#include "formats/input/input_file.h"
#include "formats/text/csv_sample.h"
#include "formats/text/csv_splitter.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

constexpr std::string_view usual_delimiters = ",;\t|";

// Excel's own way to name the delimiter is a first line such as `sep=;`.
std::string take_stated_delimiter(TextBuffer& text) {
  const std::string_view start = text.unread().substr(0, 6);
  if (start.size() < 6 || !start.starts_with("sep=") || start.find_first_of("\r\n") != 5 ||
      !usual_delimiters.contains(start[4]))
    return {};
  return std::string(text.take_line().value_or("").substr(4));
}

bool parts_outside_quotes(const HeaderGuess& guess) {
  bool quoted = false;
  return std::ranges::any_of(guess.text, [&](char c) {
    quoted ^= c == '"';
    return c == guess.delimiter && !quoted;
  });
}

// Higher is better, and 0 is no sign of the delimiter at all.
int rank(const HeaderGuess& guess, const ReadOptions& options) {
  if (guess.width < 2) return 0;
  if (quoting_of(options) != Quoting::none && !parts_outside_quotes(guess)) return 1;
  if (!options.columns.empty()) return guess.width == options.columns.size() ? 3 : 2;
  if (!guess.fits) return 2;
  if (guess.title.empty()) return guess.next_fits ? 6 : 4;
  return guess.sure ? 5 : 3;
}

HeaderGuess choose_delimiter(const FileTask& file, const TextBuffer& text, std::string_view among) {
  const bool may_have_title = file.options.first_line == 0 && !file.input.headerless;
  std::vector<HeaderGuess> guesses;
  for (const char delimiter : among)
    guesses.push_back(guess_header(text.unread(), text.ended(), delimiter, quoting_of(file.options),
                                   may_have_title));
  if (guesses.size() == 1) return guesses[0];
  const bool is_tsv = has_ending(file.input, ".tsv");
  if (const HeaderGuess& tabs = guesses[among.find('\t')];
      is_tsv && (tabs.width > 1 || std::ranges::none_of(guesses, [](const HeaderGuess& each) {
                   return each.width > 1 && each.fits;
                 })))
    return tabs;
  const auto rank_of = [&](const HeaderGuess& guess) { return rank(guess, file.options); };
  std::ranges::stable_sort(guesses, std::greater(), rank_of);
  const std::string best(1, guesses[0].delimiter);
  if (is_tsv)
    refuse(
        "{} is named as TSV, and has {} in place of tabs; say with " SETTING("delimiter") " which one parts "
        "its columns",
        quote(file.input.name), quote(best));
  if (rank_of(guesses[0]) > 0 && rank_of(guesses[0]) == rank_of(guesses[1]))
    refuse("the header of {} holds both {} and {}; say with " SETTING(
               "delimiter") " which one parts its columns",
           quote(file.input.name), quote(best), quote(std::string(1, guesses[1].delimiter)));
  return guesses[0];
}

HeaderGuess find_header(const FileTask& file, TextBuffer& text) {
  std::string delimiters = take_stated_delimiter(text);
  if (!file.options.delimiter.empty()) delimiters = file.options.delimiter;
  if (delimiters.empty()) delimiters = usual_delimiters;
  while (true) {
    const std::string_view first_line(text.unread().begin(),
                                      find_field_end(text.unread().begin(), '\n'));
    if (first_line.size() < text.unread().size()) text.require_text(first_line, text.lines() + 1);
    const HeaderGuess guess = choose_delimiter(file, text, delimiters);
    if (text.ended() || guess.found) return guess;
    text.fill();
  }
}

void pass_title(const FileTask& file, const HeaderGuess& guess, TextBuffer& text,
                FileShape& shape) {
  const uint64_t line = text.lines() + guess.lines_before + 1;
  const std::string place = describe_line(file.input.name, file.format, line);
  if (!guess.sure)
    refuse(
        "the header may be {}, or {} may be that, with a title above it: {}; say " SETTING("skip") " {} if the "
        "first is the header, or " SETTING("skip") " {}",
        quote(guess.title), place, quote(guess.text), text.lines(), line - 1);
  if (!guess.title.empty())
    shape.notes.push_back(fmt::format("The header is {}; what is above it, from {} on, is skipped.",
                                      place, quote(guess.title)));
  if (guess.has_numbers && file.options.first_line == 0)
    shape.notes.push_back(fmt::format("The header, {}, looks like a row; " SETTING(
                                          "columns") " names the columns of a file without one.",
                                      place));
  text.consume(guess.offset, guess.lines_before);
}

bool is_padded(const HeaderGuess& guess) {
  if (guess.delimiter == ' ' || guess.width < 2) return false;
  const std::string header = std::string(guess.text) + std::string(text_padding, '\n');
  CsvSplitter splitter({.delimiter = guess.delimiter});
  return splitter.split(std::string_view(header).substr(0, guess.text.size()), true) &&
         std::cmp_greater_equal(std::ranges::count_if(splitter.row().fields,
                                                      [](const Field& field) {
                                                        return field.column > 0 &&
                                                               field.kind == FieldKind::bare &&
                                                               field.text.starts_with(' ');
                                                      }),
                                guess.width - 1);
}

void name_columns(const FileTask& file, TextBuffer& text, FileShape& shape) {
  const ReadOptions& options = file.options;
  TextLayout& layout = shape.file.layout;
  for (const std::string& name : options.columns) shape.columns.push_back({.name = name});
  layout.width = layout.named_width = options.columns.size();
  if (is_import_tsv(options)) {
    layout.delimiter = options.delimiter.empty() ? '\t' : options.delimiter[0];
    return;
  }
  const HeaderGuess guess = find_header(file, text);
  layout.delimiter = guess.delimiter;
  layout.padded = is_padded(guess);
  layout.row_width = guess.row_width;
  layout.all_quoted = true;
}

}  // namespace

void read_csv_header(const FileTask& file, TextBuffer& text, FileShape& shape) {
  if (file.input.headerless) {
    name_columns(file, text, shape);
    return;
  }
  const std::string name = quote(file.input.name);
  const HeaderGuess guess = find_header(file, text);
  if (!guess.found && text.unread().contains('"'))
    refuse("the header of {} opens a quote that is never closed", name);
  if (!guess.found) refuse("{} is empty; it needs at least a header", name);
  if (guess.width > columns_max)
    refuse("{} has {} columns, and a table takes at most {}", name, guess.width, columns_max);
  text.require_text(guess.text, text.lines() + guess.lines_before + 1);
  pass_title(file, guess, text, shape);

  const bool padded = is_padded(guess);
  CsvSplitter splitter(
      {.delimiter = guess.delimiter, .quoting = quoting_of(file.options), .padded = padded});
  const CsvRow& header = splitter.row();
  if (!splitter.split(text.unread(), text.ended()) || header.stray || header.fields.empty())
    refuse(
        "the header of {} has a stray quote: {}; quote whole names, and double the quotes in them, "
        "or say " SETTING("quote") " none",
        name, quote(guess.text));
  shape.columns.resize(header.width);
  shape.file.layout = {.delimiter = static_cast<uint8_t>(guess.delimiter),
                       .padded = padded,
                       .width = static_cast<uint32_t>(header.width),
                       .row_width = static_cast<uint32_t>(guess.row_width),
                       .quoted_header = header.is_all_quoted(),
                       .all_quoted = header.is_all_quoted()};
  for (const Field& field : header.fields) {
    shape.columns.at(field.column).name = field.text.substr(0, name_bytes_max + 1);
    if (!trimmed(field.text).empty()) shape.file.layout.named_width = field.column + 1;
  }
  text.consume(header.size, header.lines);
}

}  // namespace sidekey
