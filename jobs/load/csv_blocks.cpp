#include "jobs/load/csv_blocks.h"

#include <arrow/io/interfaces.h>
#include <arrow/util/utf8.h>

#include "jobs/load/input_file.h"
#include "jobs/load/source.h"
#include "shared/base/text.h"
#include "shared/codec/bytes.h"
#include "shared/model/limits.h"

namespace sidekey {
namespace {

constexpr size_t read_bytes = mebibyte;
// The parser reserves room for every cell of a block, so a wide file gets blocks of few rows.
constexpr size_t block_cells_max = 128 * kibibyte;
constexpr size_t block_rows_max = 2048;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

[[noreturn]] void refuse_encoding(const InputFile& file) {
  refuse("{} is not UTF-8 text; save it as UTF-8, or convert it with iconv", quote(file.name));
}

// Arrow reads on after a closing quote. It would drop the quotes of `"Big" Joe`, and join all the
// rows between two stray quotes into one cell.
void require_whole_quotes(std::string_view rows, char delimiter, const InputFile& file) {
  const auto is_edge = [&](size_t at) {
    return rows[at] == delimiter || rows[at] == '\n' || rows[at] == '\r';
  };
  for (size_t at = rows.find('"'); at < rows.size(); at = rows.find('"', at + 1)) {
    if (at > 0 && !is_edge(at - 1)) continue;
    const size_t start = at;
    at = rows.find('"', at + 1);
    while (at < rows.size() - 1 && rows[at + 1] == '"') at = rows.find('"', at + 2);
    if (at >= rows.size() - 1) return;
    if (!is_edge(at + 1))
      refuse(
          "{} has text after a closing quote, in {}; quote the whole cell, and double the quotes "
          "inside it",
          quote(file.name), quote(rows.substr(start, at + 2 - start)));
  }
}

}  // namespace

CsvBlocks::CsvBlocks(const LoadRequest& request, const InputFile& file, TaskContext& context)
    : file_(file), context_(context), stream_(open_text(file, 0, context)) {
  arrow::util::InitializeUTF8();
  fill();
  if (unread().starts_with(byte_order_mark)) consume(byte_order_mark.size());
  const std::string& delimiter = request.delimiter;
  if (file.headerless) {
    options_.quoting = false;
    options_.delimiter = delimiter.empty() ? '\t' : delimiter[0];
    header_ = request.columns;
    return;
  }
  options_.newlines_in_values = true;
  options_.delimiter = delimiter.empty() ? find_delimiter() : delimiter[0];
  if (parse(-1, 1) == 0) refuse("{} is empty; it needs at least a header", quote(file.name));
  if (std::cmp_greater(parser_->num_cols(), columns_max))
    refuse("{} has {} columns, and a table takes at most {}", quote(file.name), parser_->num_cols(),
           columns_max);
  for (int32_t column = 0; column < parser_->num_cols(); ++column)
    visit_column(column,
                 [&](std::string_view name, bool /*quoted*/) { header_.emplace_back(name); });
}

char CsvBlocks::find_delimiter() {
  if (has_ending(file_, ".tsv")) return '\t';
  constexpr std::string_view candidates = ",;\t|";
  std::string found;
  bool quoted = false;
  for (const char c :
       unread().substr(std::min(unread().find_first_not_of("\r\n"), unread().size()))) {
    if (c == '\0') refuse_encoding(file_);
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '\n' || c == '\r') break;
    if (candidates.contains(c) && !found.contains(c)) found += c;
  }
  if (found.size() > 1)
    refuse(
        "the header of {} holds both {} and {}; say with --delimiter which one parts its columns",
        quote(file_.name), quote(found.substr(0, 1)), quote(found.substr(1, 1)));
  return found.empty() ? ',' : found[0];
}

void CsvBlocks::consume(size_t size) {
  consumed_ += size;
  offset_ += size;
}

void CsvBlocks::fill() {
  buffer_.erase(0, std::exchange(consumed_, 0));
  const size_t before = buffer_.size();
  // Doubling keeps the cost of parsing a long row again and again in proportion to its length.
  const size_t wanted = std::max(read_bytes, before);
  buffer_.resize(before + wanted);
  buffer_.resize(before +
                 check_read(stream_->Read(static_cast<int64_t>(wanted), &buffer_[before]), file_));
  ended_ = buffer_.size() == before;
  // With this, whatever the parser leaves over is inside quotes. Its own way of ending a file
  // would take all that as one cell.
  if (ended_) buffer_ += '\n';
}

size_t CsvBlocks::parse(int32_t columns, int32_t rows_max) {
  const auto here = [&] {
    return columns < 0 ? "the header of " + quote(file_.name) : describe_row(file_, rows_before_);
  };
  while (true) {
    parser_ = std::make_unique<arrow::csv::BlockParser>(
        arrow::system_memory_pool(), options_, columns,
        static_cast<int64_t>(rows_before_) + (file_.headerless ? 1 : 2), rows_max);
    uint32_t size = 0;
    // Arrow takes a header of only blank lines for an error of its own.
    const bool blank = unread().find_first_not_of("\r\n") == std::string_view::npos;
    if (columns < 0 ? !blank : !unread().empty())
      check_read(parser_->Parse(unread(), &size), file_);
    const std::string_view parsed = unread().substr(0, size);
    // HBase's cells are any bytes, but no text file of its tools holds a NUL, as UTF-16 does.
    if (file_.headerless ? parsed.contains('\0') : !arrow::util::ValidateUTF8(parsed))
      refuse_encoding(file_);
    if (options_.quoting) require_whole_quotes(parsed, options_.delimiter, file_);
    consume(size);
    if (parser_->num_rows() > 0) return parser_->num_rows();
    if (ended_ && blank) return 0;
    if (ended_) refuse("{} opens a quote that is never closed", here());
    if (unread().size() > row_bytes_max)
      refuse("{} is longer than {}, or opens a quote that is never closed", here(),
             format_bytes(row_bytes_max));
    fill();
  }
}

void CsvBlocks::skip_to(uint64_t offset, uint64_t rows_before) {
  if (rows_before == 0) return;
  stream_ = open_text(file_, offset, context_);
  buffer_.clear();
  consumed_ = 0;
  ended_ = false;
  offset_ = offset;
  rows_before_ = rows_before;
}

size_t CsvBlocks::next(uint64_t rows_max) {
  const size_t fitting = std::clamp<size_t>(block_cells_max / header_.size(), 1, block_rows_max);
  const size_t rows = parse(static_cast<int32_t>(header_.size()),
                            static_cast<int32_t>(std::min(rows_max, fitting)));
  rows_before_ += rows;
  return rows;
}

}  // namespace sidekey
