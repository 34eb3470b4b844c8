#include "test/support/mirrored_table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "client/cursor.h"
#include "client/jobs.h"
#include "jobs/alter/alter.h"
#include "jobs/build/build.h"
#include "jobs/compact/compact.h"
#include "jobs/load/load.h"
#include "jobs/update/update.h"
#include "jobs/verify/verify.h"
#include "shared/codec/wire.h"
#include "shared/model/cell_codec.h"

namespace sidekey::test {
namespace {

const std::string key_cell = "cf:id";

std::string family_in(const std::string& column) { return column.substr(0, column.find(':')); }

// With no key if the query does not give it.
std::string line_of(const ModelRow& row, const QueryRequest& request, bool with_key) {
  std::string line = with_key ? row.key : "";
  for (const auto& [name, cell] : row.cells) {
    if (request.columns.empty() ? name == "cf:_file"
                                : !std::ranges::contains(request.columns, name))
      continue;
    line.append(" | ").append(name).append("=").append(cell.text);
    if (request.shape == ResultShape::cells) line.append("@").append(std::to_string(cell.time_ms));
  }
  return line;
}

Names found_lines(Cursor& query, const QueryRequest& request) {
  Names lines;
  const std::vector<ColumnDef> columns = query.summary().result.columns;
  while (const ResultRow* found = query.next()) {
    const ResultRow& result = *found;
    ModelRow row;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (!result.cells[i].present) continue;
      const auto& [name, type] = columns[i];
      const std::string text = format_cell(type, result.cells[i]);
      if (name == "_row")
        row.key = text;
      else
        row.cells[name.contains(':') ? name : "cf:" + name] = {text, result.times_ms[i]};
    }
    lines.push_back(line_of(row, request, /*with_key=*/true));
  }
  return lines;
}

}  // namespace

Text ModelRow::operator[](const std::string& column) const {
  if (column == "_row") return key;
  const auto found = cells.find(column);
  return found == cells.end() ? Text() : found->second.text;
}

JobStatus MirroredTable::start(std::string kind, std::string request) {
  return node_.client().submit(
      {.kind = std::move(kind), .table = "t", .request = std::move(request)});
}

void MirroredTable::finish(const JobStatus& job) { wait_for_job(node_.client(), job); }

void MirroredTable::create(const std::vector<Family>& families) {
  finish(start("alter", encode(Alteration(CreateTable{.families = families}))));
  created_families_ = families;
}

void MirroredTable::drop() {
  finish(start("alter", encode(Alteration(DropTable()))));
  created_families_.clear();
  rows_.clear();
}

void MirroredTable::set_cell(const std::string& key, const std::string& column, const Text& text) {
  ModelRow& row = rows_[key];
  row.key = key;
  if (text) {
    row.cells[column] = {*text, node_.time_ms()};
    if (created_families_.empty()) row.cells[key_cell] = {key, node_.time_ms()};
  } else {
    row.cells.erase(column);
    if (row.cells.empty()) rows_.erase(key);
  }
}

void MirroredTable::remove_cells(
    const std::function<bool(const std::string&, const ModelCell&)>& gone, const Names& keys) {
  for (const std::string& key : keys) {
    auto& cells = rows_[key].cells;
    std::erase_if(cells, [&](const auto& each) { return gone(each.first, each.second); });
    if (cells.empty()) rows_.erase(key);
  }
}

void MirroredTable::put(const Names& columns, const std::vector<RowChange>& rows) {
  Write write{.table = "t", .columns = {"_row"}};
  write.columns.append_range(columns);
  for (const auto& [key, cells] : rows) {
    append_cell(write.values, Form::bytes, Cell::of(key));
    for (size_t i = 0; i < columns.size(); ++i) {
      const Text& text = cells[i];
      append_cell(write.values, Form::bytes, text ? Cell::of(*text) : Cell());
      set_cell(key, columns[i], text);
    }
  }
  node_.client().write(std::move(write));
}

void MirroredTable::erase(const Names& keys, const std::string& family) {
  Write write{.table = "t", .columns = {"_row"}, .deletes_rows = family.empty()};
  if (!family.empty()) write.deleted_families = {family};
  for (const std::string& key : keys) append_cell(write.values, Form::bytes, Cell::of(key));
  node_.client().write(std::move(write));
  remove_cells([&](const std::string& column,
                   const ModelCell&) { return family.empty() || family_in(column) == family; },
               keys);
}

void MirroredTable::load(const Names& columns, const std::vector<RowChange>& rows,
                         const std::map<std::string, Type>& types, bool replace) {
  if (replace) rows_.clear();
  const std::string family = family_in(columns[0]);
  std::vector<TextColumn> file{{.name = "id"}};
  for (const std::string& column : columns)
    file.push_back({.name = column.substr(column.find(':') + 1)});
  for (const auto& [key, cells] : rows) {
    file[0].cells.emplace_back(key);
    set_cell(key, family + ":id", key);
    for (size_t i = 0; i < columns.size(); ++i) {
      file[i + 1].cells.push_back(cells[i]);
      if (cells[i]) set_cell(key, columns[i], cells[i]);
    }
  }
  const LoadRequest request{
      .files = {describe_local_file(write_parquet(node_.path("rows.parquet"), file))},
      .key = {family + ":id"},
      .family = family,
      .types = types,
      .mode = replace ? LoadMode::replace : LoadMode::merge};
  finish(start("load", encode(request)));
}

void MirroredTable::pass_seconds(int64_t seconds) {
  node_.pass_seconds(seconds);
  Names keys;
  for (const auto& [key, row] : rows_) keys.push_back(key);
  for (const Family& family : created_families_) {
    if (family.ttl_seconds == 0) continue;
    const int64_t last_expired = node_.time_ms() - static_cast<int64_t>(family.ttl_seconds * 1000);
    remove_cells(
        [&](const std::string& column, const ModelCell& cell) {
          return cell.time_ms <= last_expired && family_in(column) == family.name;
        },
        keys);
  }
}

JobStatus MirroredTable::start_build(const IndexSpecs& specs) {
  return start("build", encode(BuildRequest{.specs = specs}));
}

JobStatus MirroredTable::start_table_index(const TableIndexRequest& request) {
  return start("table-index", encode(request));
}

JobStatus MirroredTable::start_zone_job(const ZoneRequest& request) {
  return start("zone-index", encode(request));
}

JobStatus MirroredTable::start_update(const Names& names, bool rebuild) {
  return start("update", encode(UpdateRequest{.names = names, .rebuild = rebuild}));
}

JobStatus MirroredTable::start_compaction() {
  return start("compact", encode(CompactRequest{.thorough = true}));
}

void MirroredTable::set_state(const std::string& index, IndexState state) {
  finish(start("alter", encode(Alteration(SetIndexStates{.names = {index}, .state = state}))));
}

void MirroredTable::drop_index(const std::string& index) {
  finish(start("drop", encode(IndexNames{.names = {index}})));
}

void MirroredTable::settle() { wait_for_upkeep(node_.client()); }

Names MirroredTable::expected_lines(const QueryRequest& request, const RowTest& test) const {
  const bool with_key = request.shape == ResultShape::cells ||
                        std::ranges::contains(request.columns, "_row") ||
                        (request.columns.empty() && !created_families_.empty());
  Names lines;
  for (const auto& [key, row] : rows_)
    if (test(row))
      lines.push_back(request.shape == ResultShape::count ? "" : line_of(row, request, with_key));
  return lines;
}

QueryPage MirroredTable::check(const QueryRequest& request, const RowTest& test) {
  Cursor query(node_.client(), "t", request);
  INFO(fmt::format("where {:?}, filter {:?}, columns {}, shape {}, {} rows a page, through {}",
                   request.where.text, request.filter, request.columns,
                   std::to_underlying(request.shape), request.rows_max, query.summary().indexes));
  Names expected = expected_lines(request, test);
  Names found = found_lines(query, request);
  if (request.shape != ResultShape::count && found != expected) {
    if (request.shape == ResultShape::rows) {
      std::ranges::sort(found);
      std::ranges::sort(expected);
    }
    found.emplace_back("the end");
    expected.emplace_back("the end");
    const auto [in_found, in_expected] = std::ranges::mismatch(found, expected);
    if (in_found != found.end() && in_expected != expected.end())
      FAIL(fmt::format("found {:?} in place of {:?}", *in_found, *in_expected));
    expected.pop_back();
  }
  REQUIRE(query.summary().matches == expected.size());
  return query.summary();
}

void MirroredTable::check_exact(QueryRequest request, const std::string& index,
                                const RowTest& test) {
  request.no_index = true;
  CHECK(check(request, test).indexes.empty());
  request.no_index = false;
  request.use_index = index;
  CHECK(check(request, test).indexes == Names{index});
  request.shape = ResultShape::count;
  check(request, test);
}

void MirroredTable::verify() {
  const JobStatus job = wait_for_job(node_.client(), start("verify", encode(IndexNames())));
  for (const IndexVerdict& verdict : decode<VerifyReport>(job.output).indexes) {
    CAPTURE(verdict.index, verdict.missing, verdict.extra, verdict.wrong);
    REQUIRE(verdict.missing + verdict.extra + verdict.wrong == 0);
  }
}

}  // namespace sidekey::test
