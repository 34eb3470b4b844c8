#include <algorithm>
#include <array>
#include <cctype>

#include "formats/text/text_rows.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

// A label such as `Total`, and beside it only figures.
bool looks_like_totals(const CsvRow& row) {
  constexpr std::array labels{"total", "totals", "grand total", "subtotal", "sum"};
  if (row.fields.size() < 2 || row.fields[0].text.empty() || row.fields[0].text[0] < 'G')
    return false;
  std::string_view label = trimmed(row.fields[0].text);
  if (label.ends_with(':')) label.remove_suffix(1);
  const auto is_label = [&](const char* known) { return equal_ignoring_case(label, known); };
  const auto is_figure = [](const Field& field) {
    return field.text.empty() || std::isalpha(static_cast<unsigned char>(field.text[0])) == 0;
  };
  return std::ranges::any_of(labels, is_label) &&
         std::ranges::all_of(std::span(row.fields).subspan(1), is_figure);
}

class CsvRows final : public TextRows {
 public:
  CsvRows(const FileTask& file, TextBuffer& text, const std::vector<std::string>& names)
      : file_(file),
        layout_(file.layout),
        text_(text),
        names_(names),
        import_tsv_(is_import_tsv(file.options)),
        numbered_(!import_tsv_ && !file.options.has_key_columns),
        splitter_({.delimiter = static_cast<char>(layout_.delimiter),
                   .quoting = quoting_of(file.options),
                   .padded = layout_.padded}),
        split_(splitter_.row()) {}

  const TextRow* next(uint64_t end) override {
    while (text_.offset() < end && !(text_.unread().empty() && text_.ended())) {
      row_.line = text_.lines() + 1;
      const bool whole = splitter_.split(text_.unread(), text_.ended());
      if (!whole && text_.ended())
        refuse("{} opens a quote that is never closed; if quotes are only text, say " SETTING(
                   "quote") " none",
               here());
      const std::optional<bool> is_data = whole ? judge() : std::nullopt;
      if (!is_data) {
        text_.fill();
        continue;
      }
      text_.consume(split_.size, split_.lines);
      if (!*is_data) continue;
      if (split_.lines > 1) require_meant_quotes();
      row_.flaw.reset();
      row_.is_all_quoted = layout_.all_quoted && split_.is_all_quoted();
      if (split_.width != layout_.width || split_.stray) find_flaw();
      if (import_tsv_ && !row_.flaw) add_empty_fields();
      row_.fields = split_.fields;
      row_.text = split_.text;
      return &row_;
    }
    return nullptr;
  }

 private:
  [[nodiscard]] std::string here() const {
    return describe_line(file_.input.name, file_.format, row_.line);
  }

  // Whether the row is data; nothing if that takes more of the text.
  std::optional<bool> judge() {
    if (split_.width == 1 && layout_.width > 1 && trimmed(split_.text).empty()) return false;
    if (split_.fields.empty()) return judge_empty();
    if (import_tsv_ || file_.options.totals == RowChoice::keep || text_.offset() == layout_.start ||
        !looks_like_totals(split_))
      return true;
    const std::optional<bool> last = is_last();
    if (!last) return std::nullopt;
    if (*last && file_.options.totals == RowChoice::unsaid)
      refuse("{} looks like a row of totals: {}; say " SETTING("totals") " skip, or " SETTING(
                 "totals") " keep if it is data",
             here(), quote(split_.text));
    return !*last;
  }

  std::optional<bool> judge_empty() {
    if (const RowChoice said = file_.options.empty_rows; said != RowChoice::unsaid)
      return said == RowChoice::keep;
    if (!numbered_) return false;
    const std::optional<bool> last = is_last();
    if (!last) return std::nullopt;
    if (!*last && layout_.width == 1)
      refuse(
          "{} is blank, which in a file of one column may be a missing cell; say " SETTING("empty-rows") " keep "
          "if it is, or " SETTING("empty-rows") " skip",
          here());
    return !*last;
  }

  // Whether only empty rows follow. What it finds holds for a whole run of them.
  std::optional<bool> is_last() {
    if (text_.offset() + split_.size <= next_cell_) return next_cell_ == no_cell;
    const std::string_view unread = text_.unread();
    const std::array blanks{'\r', '\n', static_cast<char>(layout_.delimiter), ' '};
    const size_t found =
        unread.find_first_not_of(blanks.data(), split_.size, layout_.width > 1 ? 4 : 3);
    if (found != std::string_view::npos)
      next_cell_ = text_.offset() + found;
    else if (text_.ended())
      next_cell_ = no_cell;
    else if (unread.size() > row_bytes_max)
      next_cell_ = text_.offset() + unread.size();
    else
      return std::nullopt;
    return next_cell_ == no_cell;
  }

  // Many writers of tabs and bars never quote. A quote that starts one of their cells would swallow
  // the rows up to the next, which shows in each of those lines being a whole row.
  void require_meant_quotes() const {
    const auto delimiter = static_cast<char>(layout_.delimiter);
    if (file_.options.quoting != Quoting::unsaid || delimiter == ',' || delimiter == ';') return;
    for (const char* line = split_.text.begin(); line < split_.text.end();) {
      const char* end = find_field_end(line, '\n');
      const size_t width = std::count(line, end, delimiter) + 1;
      if (line != end &&
          (width < layout_.named_width || width > std::max(layout_.width, layout_.row_width)))
        return;
      line = past_line_end(end);
    }
    refuse(
        "{} opens a quote that closes {} line{} later, yet each of those lines is a whole row; "
        "say " SETTING("quote") " none if quotes are only text, or " SETTING("quote") " double",
        here(), split_.lines - 1, split_.lines == 2 ? "" : "s");
  }

  // To ImportTsv an empty field is an empty cell, which takes the place of an older one.
  void add_empty_fields() {
    std::vector<Field>& fields = split_.fields;
    const size_t written = fields.size();
    for (uint32_t column = 0, next = 0; column < std::min<size_t>(split_.width, layout_.width);
         ++column) {
      if (next < written && fields[next].column == column)
        ++next;
      else if (file_.options.columns[column] != hbase_row_key)
        fields.push_back({.column = column});
    }
  }

  void find_flaw() {
    if (const std::optional<Field>& stray = split_.stray) {
      row_.flaw =
          bad_cell(stray->column < names_.size() ? names_[stray->column] : "", stray->text,
                   "which has text after a closing quote; quote the whole cell, and "
                   "double the quotes inside it, or say " SETTING("quote") " backslash or none");
      return;
    }
    std::vector<Field>& fields = split_.fields;
    while (!fields.empty() && fields.back().column >= layout_.width &&
           trimmed(fields.back().text).empty())
      fields.pop_back();
    // ImportTsv takes a short line for one whose last cells are missing.
    const bool too_short = split_.width < layout_.named_width && !import_tsv_;
    const bool has_extra_cell = !fields.empty() && fields.back().column >= layout_.width;
    const bool too_long = split_.width > columns_max + 1 || has_extra_cell;
    const bool may_be_shifted = !fields.empty() && !import_tsv_ && !file_.options.ragged &&
                                split_.width > std::max(layout_.width, layout_.row_width);
    if (!too_short && !too_long && !may_be_shifted) return;
    row_.flaw.emplace(
        fmt::format(
            "it has {} field{}, and {} {}: {}{}", split_.width, split_.width == 1 ? "" : "s",
            file_.input.headerless ? SETTING("columns") " names" : "the header has", layout_.width,
            quote(split_.text),
            too_short || too_long ? ""
                                  : "; quote a cell that holds the delimiter, or say " SETTING(
                                        "ragged") " if the row only ends in empty fields"),
        too_short && split_.width < names_.size() ? names_[split_.width] : "",
        has_extra_cell ? fields.back().text : "");
  }

  static constexpr uint64_t no_cell = ~uint64_t{0};

  const FileTask& file_;
  const TextLayout& layout_;
  TextBuffer& text_;
  const std::vector<std::string>& names_;
  bool import_tsv_;
  bool numbered_;  // Else a row without cells lacks its key.
  CsvSplitter splitter_;
  CsvRow& split_;
  TextRow row_;
  uint64_t next_cell_ = 0;
};

}  // namespace

std::unique_ptr<TextRows> read_csv_rows(const FileTask& file, TextBuffer& text,
                                        const std::vector<std::string>& names) {
  return std::make_unique<CsvRows>(file, text, names);
}

}  // namespace sidekey
