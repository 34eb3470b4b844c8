#pragma once

#include <span>

#include "cli/command.h"
#include "cli/output.h"
#include "shared/model/catalog.h"
#include "shared/model/value.h"

namespace sidekey {

enum class OutputFormat : uint8_t { table, csv, jsonl, spreadsheet };

OutputFormat output_format(const Arguments& arguments);

// What becomes of text that looks like an escape. A user's cell has it escaped in turn, so that the
// two can be told apart, but a message has escapes of its own.
enum class Escapes : uint8_t { escaped, kept };

// Prints rows to stdout as they come. Cells stay text: a table escapes control characters, CSV and
// JSON Lines read back to the same values, and nothing for a spreadsheet starts a formula.
class RowPrinter {
 public:
  RowPrinter(OutputFormat format, std::vector<ColumnDef> columns,
             Escapes escapes = Escapes::escaped);

  void print(std::span<const Cell> row);
  void print(std::initializer_list<Cell> row) { print(std::span(row)); }
  // Throws if stdout did not take everything.
  void finish();

 private:
  void append_field(Type type, std::string_view text);
  [[nodiscard]] std::string shown(std::string_view text) const;
  [[nodiscard]] std::string shown_in_table(Type type, Cell cell) const;
  [[nodiscard]] std::string with_lines_kept(std::string_view bytes) const;
  void end_line();
  void print_csv(std::span<const Cell> row);
  void print_json(std::span<const Cell> row);
  void print_table_row(const std::vector<std::string>& texts);
  void print_held_rows();

  OutputFormat format_;
  std::vector<ColumnDef> columns_;
  Escapes escapes_;

  // A table's first rows wait here, since they set its widths.
  std::vector<std::vector<std::string>> held_;
  size_t held_bytes_ = 0;
  std::vector<size_t> widths_;
  std::string line_;
};

// A row as what goes between the braces of a JSON object.
std::string json_members(std::span<const ColumnDef> columns, std::span<const Cell> row);

inline ColumnDef text_column(std::string name) { return {.name = std::move(name)}; }
inline ColumnDef number_column(std::string name) {
  return {.name = std::move(name), .type = {.kind = TypeKind::int64}};
}
inline ColumnDef time_column(std::string name) {
  return {.name = std::move(name),
          .type = {.kind = TypeKind::timestamp, .scale = microsecond_scale}};
}

inline Cell text_cell(std::string_view text) { return text.empty() ? Cell() : Cell::of(text); }
inline Cell number_cell(uint64_t number) { return Cell::of(static_cast<int64_t>(number)); }
// Missing for 0.
inline Cell optional_number_cell(uint64_t number) {
  return number == 0 ? Cell() : number_cell(number);
}
inline Cell time_cell(int64_t time_ms) { return optional_number_cell(time_ms * 1000); }

}  // namespace sidekey
