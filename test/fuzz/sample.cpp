#include "test/fuzz/sample.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "indexes/entries/entry_encoder.h"
#include "indexes/global/spec.h"
#include "indexes/zones/properties.h"
#include "indexes/zones/zone_part.h"
#include "shared/model/key_codec.h"
#include "shared/model/limits.h"
#include "shared/model/schema.h"
#include "shared/store/sst_writer.h"
#include "test/fuzz/memory_store.h"
#include "test/support/index_kinds.h"

namespace sidekey::fuzz {
namespace {

struct SampleColumn {
  std::string name;
  std::string type;
  std::vector<std::string> values;  // They repeat, with a missing cell after each round.
};

const std::vector<SampleColumn>& sample_columns() {
  static const std::vector<SampleColumn> columns{
      {"cf:s",
       "STRING",
       {"", "a", "ab", "A%", {"\0\1", 2}, "\xFF", "é", std::string(130, 'a'), "a Needle"}},
      {"cf:n", "STRING", {"007", "7", "-1", "0", "100", "-0"}},
      {"cf:c", "CHAR", {"a", "é", "0"}},
      {"cf:b", "BYTE", {"-128", "0", "127", "1"}},
      {"cf:i", "INTEGER", {"-17", "-16", "0", "223", "224", "2147483647"}},
      {"cf:l", "LONG", {"-9223372036854775808", "9223372036854775807", "0", "1"}},
      {"cf:f", "FLOAT", {"0.1", "-0", "NaN", "16777216"}},
      {"cf:d", "DOUBLE", {"0", "-0", "NaN", "Infinity", "-Infinity", "0.1", "5e-324"}},
      {"x:m", "DECIMAL(5,2)", {"-999.99", "0", "2.5"}},
      {"x:w", "DECIMAL(38,10)", {"-1", "0.0000000001", "9999999999999999999999999999", "0"}},
      {"x:y", "BOOLEAN", {"true", "false"}},
      {"x:day", "DATE", {"1970-01-01", "0001-01-01", "2024-02-29"}},
      {"x:t", "TIMESTAMP", {"1969-12-31 23:59:59.999999", "2024-02-29 12:00:00"}},
      {"x:ns", "TIMESTAMP(9)", {"1970-01-01 00:00:00.000000001", "2262-04-11 00:00:00"}},
      {"x:s", "STRING", {"1e3", "x", "2.50"}},
      {"x:a \"b]", "SHORT", {"1", "-32768"}},
  };
  return columns;
}

Column cells_of(const ColumnDef& wanted) {
  Column cells{.form = form_of(wanted.type)};
  const auto sample = std::ranges::find(sample_columns(), wanted.name, &SampleColumn::name);
  std::string scratch;
  for (size_t row = 0; row < sample_rows && sample != sample_columns().end(); ++row) {
    const size_t turn = row % (sample->values.size() + 1);
    cells.push(turn == sample->values.size()
                   ? Cell()
                   : parse_cell(wanted.type, sample->values[turn], scratch).value_or(Cell()));
  }
  cells.pad(sample_rows);
  return cells;
}

Column keys_of(const Schema& schema) {
  Column keys;
  for (uint32_t row = 0; row < sample_rows; ++row) {
    const std::string number = std::to_string(row + 10);
    const std::string text = schema.key.size() == 2 ? (row < 9 ? "a," : "ab,") + number : number;
    keys.push(Cell::of(parse_row_key(schema.key, text, KeyExtent::whole)));
  }
  return keys;
}

void add_entry_indexes(Table& table) {
  std::vector<IndexDef> defined = define_indexes(
      table, {.indexes = "s=>cf:[s]#n=>cf:[n->INTEGER],[d]#nf=>cf:[n->FLOAT]#i=>cf:[i],[s];x:[w]#"
                         "d=>cf:[d],[l]#w=>x:[w],[t]#l=>cf:[l]#day=>x:[day],[y],[m]#tab=>cf:[b]",
              .covered = "i=>cf:[f]"});
  for (IndexDef& def : defined) {
    if (def.name == "tab") {
      def.kind = "table";
      def.layout = {.columns = table.schema.columns, .shard_by = "cf:d", .shards = 4};
      def.stored.columns = table.schema.columns;
      kind_of(def).fit_to_types(def);
    }
    Selection selection;
    select_index_cells(def, selection);
    Segment segment{.version = 1, .entries = table.layers[0].rows};
    EntryEncoder encoder(def, selection, table.schema.key);
    for (const Entry& entry : encoder.encode(sample_batch(table, selection), all_sample_rows()))
      segment.samples.emplace_back(entry.key);
    table.indexes[def.name] = {
        .def = def, .state = IndexState::active, .data = {.segments = {segment}}};
  }
}

void add_zone_index(Table& table, const std::string& kind, const std::string& column_name) {
  const ColumnDef column = find_column(table, column_name);
  const IndexDef def{.name = fmt::format("{}_{}", kind, qualifier_of(column.name)),
                     .key = {{.column = column, .declared = column.type}},
                     .properties = settle_properties(kind, {}),
                     .kind = kind};
  SstWriter writer(sample_files().store(), table.name + def.name, SstLayout::entries);
  write_sample_part(table, def, std::bind_front(&SstWriter::add, &writer));
  DataFile part = writer.finish();
  part.rows = sample_rows;
  table.indexes[def.name] = {.def = def,
                             .state = IndexState::active,
                             .data = {.segments = {{.version = 1, .files = {part}}}}};
}

Table make_table(std::string name, std::vector<ColumnDef> key, bool open) {
  Table table{
      .name = std::move(name),
      .version = 1,
      .schema = {.families = {{.name = "cf"}, {.name = "x"}}, .key = std::move(key), .open = open},
      .layers = {{.version = 1, .rows = 1'000'000}}};
  for (const SampleColumn& column : sample_columns())
    table.schema.columns.push_back(
        {.name = column.name, .type = parse_type(column.type).value_or(Type())});
  add_entry_indexes(table);
  for (const std::string& kind : zone_kind_names())
    for (const std::string column : {"cf:s", "cf:d", "cf:l", "x:w"})
      if (test::suits(kind, find_column(table, column).type)) add_zone_index(table, kind, column);
  return table;
}

}  // namespace

const Table& sample_table(unsigned choice) {
  const auto number = [] { return ColumnDef{.name = "cf:k2", .type = {.kind = TypeKind::int32}}; };
  static const std::array tables{make_table("numbered", {}, false),
                                 make_table("text", {{.name = "cf:k"}}, false),
                                 make_table("pair", {{.name = "cf:k"}, number()}, false),
                                 make_table("hbase", {row_key_column}, true)};
  return tables[choice % tables.size()];
}

FileCache& sample_files() {
  static MemoryStore store;
  static FileCache files(store, 64 * mebibyte);
  return files;
}

Batch sample_batch(const Table& table, const Selection& selection) {
  // Parsing the same cells for each input would take most of the fuzzer's time.
  static std::map<std::string, Column> made;
  const auto once = [](const std::string& name, auto make) -> const Column& {
    const auto found = made.find(name);
    return found != made.end() ? found->second : made[name] = make();
  };
  Batch batch{.keys = once(table.name, [&] { return keys_of(table.schema); })};
  for (const ColumnDef& column : selection.columns)
    batch.columns.push_back(std::ranges::contains(table.schema.columns, column)
                                ? once(column.name, [&] { return cells_of(column); })
                                : cells_of(column));
  batch.rest.pad(sample_rows);
  return batch;
}

std::vector<std::string> for_each_column(
    const std::function<std::string(const std::string& name, const std::string& value)>& make) {
  std::vector<std::string> made;
  for (const SampleColumn& column : sample_columns())
    made.push_back(make(column.name, column.values[1]));
  return made;
}

Rows all_sample_rows() {
  static constexpr auto rows = [] {
    std::array<uint32_t, sample_rows> all{};
    std::ranges::iota(all, 0);
    return all;
  }();
  return rows;
}

void write_sample_part(const Table& table, const IndexDef& index, const EntrySink& sink) {
  const Batch batch = sample_batch(table, {.columns = {index.key[0].column}});
  PartWriter writer(index, sink);
  for (uint32_t first = 0; first < sample_rows; first += sample_zone_rows) {
    writer.add(batch, all_sample_rows().subspan(first, sample_zone_rows));
    writer.end_zone();
  }
  writer.finish();
}

}  // namespace sidekey::fuzz
