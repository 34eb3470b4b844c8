#include "cli/row_printer.h"

#include <algorithm>
#include <cstdio>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

constexpr size_t held_rows_max = 1000;
// One long cell must not pad every row.
constexpr size_t padded_width_max = 100;

[[noreturn]] void fail_output() {
  refuse("cannot write the output: {}", std::generic_category().message(errno));
}

void write_line(std::string& line) {
  line += '\n';
  if (std::fwrite(line.data(), 1, line.size(), stdout) != line.size()) fail_output();
  line.clear();
}

void append_csv_field(std::string& line, std::string_view text) {
  if (!text.empty() && text.find_first_of(",;|\t\"\r\n") == std::string_view::npos) {
    line += text;
    return;
  }
  line += '"';
  for (const char c : text) line.append(c == '"' ? 2 : 1, c);
  line += '"';
}

}  // namespace

OutputFormat output_format(const Arguments& arguments) {
  const std::string name = arguments.choice("format", {"table", "csv", "jsonl"});
  if (name == "table") return OutputFormat::table;
  return name == "csv" ? OutputFormat::csv : OutputFormat::jsonl;
}

void tell(std::string_view message) { fmt::print(stderr, "{}\n", message); }

RowPrinter::RowPrinter(OutputFormat format, std::vector<ColumnDef> columns)
    : format_(format), columns_(std::move(columns)) {
  if (format == OutputFormat::table) held_.emplace_back();
  for (const ColumnDef& column : columns_) {
    switch (format) {
      case OutputFormat::table: held_[0].push_back(printable(column.name)); break;
      case OutputFormat::jsonl: break;
      case OutputFormat::csv:
        if (!line_.empty()) line_ += ',';
        append_csv_field(line_, column.name);
    }
  }
  if (format == OutputFormat::csv) write_line(line_);
}

void RowPrinter::print(std::span<const Cell> row) {
  invariant(row.size() == columns_.size(), "a row has a cell for each column");
  if (format_ != OutputFormat::table) {
    format_ == OutputFormat::csv ? print_csv(row) : print_json(row);
    return;
  }
  std::vector<std::string>& texts = held_.emplace_back();
  for (size_t i = 0; i < row.size(); ++i) {
    texts.push_back(row[i].present ? printable(format_cell(columns_[i].type, row[i])) : "");
    held_bytes_ += sizeof(std::string) + texts.back().size();
  }
  if (!widths_.empty() || held_.size() > held_rows_max || held_bytes_ > 16 * mebibyte)
    print_held_rows();
}

void RowPrinter::print_csv(std::span<const Cell> row) {
  for (size_t i = 0; i < row.size(); ++i) {
    if (i > 0) line_ += ',';
    if (row[i].present) append_csv_field(line_, format_cell(columns_[i].type, row[i]));
  }
  write_line(line_);
}

std::string json_members(std::span<const ColumnDef> columns, std::span<const Cell> row) {
  std::string json;
  for (size_t i = 0; i < row.size(); ++i) {
    if (i > 0) json += ',';
    json += json_string(columns[i].name);
    json += ':';
    json += row[i].present ? format_json(columns[i].type, row[i]) : "null";
  }
  return json;
}

void RowPrinter::print_json(std::span<const Cell> row) {
  line_ = '{' + json_members(columns_, row) + '}';
  write_line(line_);
}

void RowPrinter::print_table_row(const std::vector<std::string>& texts) {
  size_t filled = 0;
  for (size_t i = 0; i < texts.size(); ++i) {
    if (i > 0) line_ += "  ";
    const size_t padding = widths_[i] - std::min(widths_[i], display_width(texts[i]));
    const bool right = is_numeric(columns_[i].type);
    line_.append(right ? padding : 0, ' ');
    line_ += texts[i];
    if (!texts[i].empty()) filled = line_.size();
    line_.append(right ? 0 : padding, ' ');
  }
  line_.resize(filled);
  write_line(line_);
}

void RowPrinter::print_held_rows() {
  if (widths_.empty()) {
    widths_.resize(columns_.size());
    for (const auto& texts : held_)
      for (size_t i = 0; i < texts.size(); ++i)
        widths_[i] = std::clamp(display_width(texts[i]), widths_[i], padded_width_max);
  }
  for (const auto& texts : held_) print_table_row(texts);
  held_.clear();
}

void RowPrinter::finish() {
  print_held_rows();
  flush_output();
}

void flush_output() {
  if (std::fflush(stdout) != 0) fail_output();
}

}  // namespace sidekey
