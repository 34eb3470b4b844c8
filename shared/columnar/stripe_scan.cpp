#include "shared/columnar/stripe_scan.h"

#include <algorithm>

#include "shared/base/text.h"
#include "shared/model/schema.h"

namespace sidekey {
namespace {

// Whether every cell of `stated` is, as it lies, the same value of `wanted`.
bool widens(Type stated, Type wanted) {
  if (stated == wanted) return true;
  if (stated.kind == TypeKind::decimal && wanted.kind == TypeKind::decimal)
    return stated.scale == wanted.scale && stated.precision < wanted.precision &&
           form_of(stated) == form_of(wanted);
  return stated.kind < wanted.kind && ((is_integer(stated) && is_integer(wanted)) ||
                                       (is_floating(stated) && is_floating(wanted)));
}

std::span<const RowRange> ranges_after(std::span<const RowRange> ranges, uint64_t row) {
  return {std::ranges::upper_bound(ranges, row, {}, &RowRange::end), ranges.end()};
}

}  // namespace

StripeScan::StripeScan(ColumnarFile& file, std::vector<WantedColumn> columns, ScanHints hints,
                       ScanCounts& counts)
    : file_(file), columns_(std::move(columns)), hints_(hints), counts_(counts) {
  batch_.columns.resize(columns_.size());
  for (size_t position = 0; position < columns_.size(); ++position) {
    Group& group =
        groups_[hints.rows != nullptr && std::ranges::contains(hints.rows->columns, position) ? 0
                                                                                              : 1];
    group.positions.push_back(position);
    if (const auto field = columns_[position].field) group.fields.push_back(*field);
  }
  for (Group& group : groups_) std::ranges::sort(group.fields);
}

ValueSet StripeScan::bounds(size_t stripe, const ColumnDef& column) const {
  const auto wanted = std::ranges::find(columns_, column, &WantedColumn::column);
  if (wanted == columns_.end()) return ValueSet::everything();
  if (const auto field = wanted->field)
    return widens(file_.fields()[*field].type, column.type) ? file_.bounds(stripe, *field)
                                                            : ValueSet::everything();
  if (wanted->constant.size() == 0) return {.missing = true};
  return values_between(column.type, wanted->constant.cell(0), wanted->constant.cell(0));
}

bool StripeScan::scan(std::span<const RowRange> ranges, const Visitor& visit) {
  for (size_t stripe = 0; stripe < file_.stripes(); ++stripe) {
    ranges = ranges_after(ranges, file_.first_row(stripe));
    if (ranges.empty()) break;
    if (ranges[0].first >= file_.first_row(stripe + 1)) continue;
    if (hints_.values != nullptr &&
        !may_hold(*hints_.values, [&](const ColumnDef& column) { return bounds(stripe, column); }))
      continue;
    const bool finished = scan_stripe(stripe, ranges, visit);
    if (groups_[0].reader || groups_[1].reader) ++counts_.stripes_read;
    for (Group& group : groups_) group.reader.reset();
    if (!finished) return false;
  }
  return true;
}

bool StripeScan::scan_stripe(size_t stripe, std::span<const RowRange> ranges,
                             const Visitor& visit) {
  const uint64_t stripe_end = file_.first_row(stripe + 1);
  const size_t run_rows = file_.run_rows(stripe);
  for (uint64_t first = file_.first_row(stripe); first < stripe_end; first += run_rows) {
    const uint64_t end = std::min(first + run_rows, stripe_end);
    ranges = ranges_after(ranges, first);
    if (ranges.empty()) break;
    if (ranges[0].first >= end) continue;
    Rows rows = first_rows(end - first);
    if (ranges[0].first > first || ranges[0].end < end) {
      rows_.clear();
      for (auto range = ranges.begin(); range != ranges.end() && range->first < end; ++range)
        for (uint64_t row = std::max(first, range->first); row < std::min(end, range->end); ++row)
          rows_.push_back(row - first);
      rows = rows_;
    }
    counts_.rows_passed += rows.size();
    load(groups_[0], stripe, first, end);
    if (rows.empty() || (hints_.rows != nullptr && !hints_.rows->has_match(batch_, end - first)))
      continue;
    load(groups_[1], stripe, first, end);
    if (!visit(batch_, first, end - first, rows)) return false;
  }
  return true;
}

void StripeScan::advance(Group& group, size_t stripe, uint64_t end) {
  if (!group.reader) {
    group.reader = file_.read(stripe, group.fields);
    group.next_row = file_.first_row(stripe);
  }
  while (group.next_row < end) {
    const size_t expected =
        std::min(file_.run_rows(stripe), file_.first_row(stripe + 1) - group.next_row);
    if (group.reader->next() != expected)
      file_.label().fail_unreadable("it does not hold the rows that its footer counts");
    group.next_row += expected;
  }
}

void StripeScan::load(Group& group, size_t stripe, uint64_t first, uint64_t end) {
  if (!group.fields.empty()) advance(group, stripe, end);
  for (const size_t position : group.positions) {
    const WantedColumn& wanted = columns_[position];
    Column& column = batch_.columns[position];
    if (const auto field = wanted.field) {
      const Type stated = file_.fields()[*field].type;
      const bool as_it_is = widens(stated, wanted.column.type);
      group.reader->fill(std::ranges::lower_bound(group.fields, *field) - group.fields.begin(),
                         as_it_is ? column : stated_);
      if (!as_it_is) convert(wanted, stated, first, column);
    } else if (column.size() != end - first) {
      column.reset(form_of(wanted.column.type));
      while (column.size() < end - first)
        column.push(wanted.constant.size() == 0 ? Cell() : wanted.constant.cell(0));
    }
  }
}

void StripeScan::convert(const WantedColumn& wanted, Type stated, uint64_t first_row,
                         Column& column) const {
  const Type type = wanted.column.type;
  column.reset(form_of(type));
  std::string scratch;
  for (size_t row = 0; row < stated_.size(); ++row) {
    const Cell before = stated_.cell(row);
    const std::string text = before.present ? format_cell(stated, before) : "";
    const auto cell = before.present ? parse_cell(type, text, scratch) : Cell();
    if (!cell || (before.present && (is_floating(stated) && is_floating(type)
                                         ? cell->word != before.word
                                         : rounds_whole_number(type, text, *cell))))
      file_.label().fail_unreadable(
          fmt::format("row {}: column {} holds {}, which is no {}; attach the table again, with "
                      "--types if need be",
                      first_row + row + 1, quote(qualifier_of(wanted.column.name)), quote(text),
                      type_name(type)));
    column.push(*cell);
  }
}

}  // namespace sidekey
