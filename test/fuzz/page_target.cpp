// What tables and indexes keep inside SST files, whose own checksums are taken to have passed.
#include <algorithm>
#include <array>

#include "indexes/entries/entry_decoder.h"
#include "indexes/entries/entry_encoder.h"
#include "indexes/zones/zone_part.h"
#include "shared/model/key_codec.h"
#include "shared/model/schema.h"
#include "shared/store/sst_writer.h"
#include "tables/layered/page.h"
#include "tables/layered/stripe.h"
#include "test/fuzz/memory_store.h"
#include "test/fuzz/sample.h"
#include "test/fuzz/target.h"
#include "test/support/index_kinds.h"

namespace sidekey::fuzz {
namespace {

template <class Items>
const auto& pick(const Items& items, ByteReader& in) {
  return *std::next(items.begin(), in.fixed<uint8_t>() % items.size());
}

void take_page(ByteReader in) {
  Column column;
  decode_page(in.rest(), column);
  // A page may have bytes that belong to no cell, and a column may not.
  column.bytes.resize(column.form == Form::word || column.size() == 0 ? 0 : column.words.back());
  must_succeed([&] {
    std::string page;
    encode_page(column, page);
    Column again;
    decode_page(page, again);
    invariant(again.present == column.present, "a page keeps which cells are there");
    for (size_t row = 0; row < column.size(); ++row)
      invariant(
          same_cell(again.cell(row), column.cell(row)) &&
              (column.present[row] == missing_state || again.time_ms(row) == column.time_ms(row)),
          "a page keeps its cells and their times");
  });
}

void take_directory(ByteReader in) {
  const std::string bytes = encode_directory(decode_directory(in.rest(), "f"));
  must_succeed([&] {
    invariant(encode_directory(decode_directory(bytes, "f")) == bytes, "a directory reads back");
  });
}

// Two texts for one column.
void take_cells(ByteReader in) {
  const Type type = pick(sample_table(0).schema.columns, in).type;
  std::array<std::string, 3> scratch;
  const auto first = parse_cell(type, in.sized(), scratch[0]);
  const auto second = parse_cell(type, in.rest(), scratch[1]);
  if (!first || !second) refuse("these are no cells");
  const std::string text = format_cell(type, *second);
  const auto again = parse_cell(type, text, scratch[2]);
  invariant(again && same_cell(*again, *second), "a cell's text reads back");
  const auto key = [&](Cell cell) {
    std::string bytes;
    append_key_cell(bytes, type, cell);
    return bytes;
  };
  const auto order = [&](Cell cell) {
    const bool zero = is_floating(type) && cell.word == negative_zero_word;
    return std::pair(zero ? 0 : cell.word, cell.bytes);
  };
  invariant((key(*first) <=> key(*second)) == (order(*first) <=> order(*second)),
            "keys are in the order of their cells");
}

void take_row_key(ByteReader in) {
  const std::vector<ColumnDef>& columns = sample_table(0).schema.columns;
  const std::vector key{pick(columns, in), pick(columns, in)};
  const std::string parsed = parse_row_key(key, format_row_key(key, in.rest()), KeyExtent::whole);
  must_succeed([&] {
    invariant(parse_row_key(key, format_row_key(key, parsed), KeyExtent::whole) == parsed,
              "a row key's text reads back");
  });
}

IndexDef covering_index() {
  IndexDef index = sample_table(0).indexes.at("i").def;
  index.stored.families = {"x"};
  return index;
}

void take_entry(ByteReader in) {
  static const IndexDef index = covering_index();
  Selection wanted{.columns = {find_column(sample_table(0), "x:t")}};
  select_index_cells(index, wanted);
  EntryDecoder decoder(index, wanted);
  Batch batch;
  decoder.clear(batch);
  const std::string_view key = in.sized();
  decoder.append(key, in.rest(), batch);
  invariant(batch.keys.text(0) == row_key_of(index, key), "both readers find the same row key");
  for (size_t i = 0; i < wanted.columns.size(); ++i) {
    invariant(batch.columns[i].size() == 1, "an entry is one row");
    if (const Cell cell = batch.columns[i].cell(0); cell.present)
      format_cell(wanted.columns[i].type, cell);
  }
}

// The keys and values of a part, in turn.
void take_zone_part(ByteReader in) {
  const IndexDef& index = pick(sample_table(0).indexes, in).second.def;
  std::map<std::string_view, std::string_view> entries;
  while (!in.empty()) {
    const std::string_view key = in.sized();
    entries[key] = in.sized();
  }
  if (!test::is_zoned(index.kind) || !entries.contains(directory_key)) refuse("this is no part");
  MemoryStore store;
  SstWriter writer(store, "part", SstLayout::entries);
  for (const auto& [key, value] : entries) writer.add(key, value);
  DataFile file = writer.finish();
  file.rows = sample_rows;
  FileCache files(store);
  ZonePart part(files, index, file);
  const Predicate contains{.kind = Predicate::Kind::matches, .literal = {.text = "%eedle%"}};
  for (const ValueTest& tested : {ValueTest{.values = {.missing = true}},
                                  ValueTest{.values = ValueSet::present(), .condition = contains}})
    if (const ZoneSearch search = zone_kind(index.kind).search(index, tested))
      for (const ZoneMatch& match : search(part))
        invariant(match.zone < part.zones().size(), "a search finds zones of its part");
}

void take_page_input(unsigned choice, std::string_view input) {
  constexpr std::array decoders{take_page,    take_directory, take_cells,
                                take_row_key, take_entry,     take_zone_part};
  decoders[choice % decoders.size()](ByteReader(input));
}

void add_column_seeds(std::vector<std::string>& seeds) {
  const Table& table = sample_table(0);
  Batch batch = sample_batch(table, {.columns = table.schema.columns});
  for (size_t i = 0; i < batch.columns.size(); ++i) {
    Column& column = batch.columns[i];
    const Type type = table.schema.columns[i].type;
    const std::string choice(1, static_cast<char>(i));
    seeds.push_back("2" + choice + sized({format_cell(type, column.cell(0))}) +
                    format_cell(type, column.cell(1)));
    std::string key = fmt::format("3{0}{0}", choice);
    for (const bool last : {false, true}) append_row_key_cell(key, type, column.cell(1), last);
    seeds.push_back(key);
    if (i % 2 == 0) column.push_stored({}, 1000);
    std::string page;
    encode_page(column, page);
    seeds.push_back("0" + page);
  }
}

std::vector<std::string> page_seeds() {
  const Table& table = sample_table(0);
  std::vector<std::string> seeds{
      "1" + encode_directory({{.first_key = "a", .last_key = "b", .rows = 300, .newest_ms = 9}})};
  add_column_seeds(seeds);

  const IndexDef index = covering_index();
  const Selection all{.columns = table.schema.columns};
  EntryEncoder encoder(index, all, table.schema.key);
  for (const Entry& entry : encoder.encode(sample_batch(table, all), all_sample_rows().first(3)))
    seeds.push_back("4" + sized({std::string(entry.key)}) + std::string(entry.value));

  for (char position = 0; const auto& [name, each] : table.indexes) {
    std::string part{'5', position++};
    if (!name.ends_with("_d")) continue;
    write_sample_part(table, each.def, [&](std::string_view key, std::string_view value) {
      append_sized(part, key);
      append_sized(part, value);
    });
    seeds.push_back(part);
  }
  return seeds;
}

}  // namespace

const Target page_target{.name = "page", .take = take_page_input, .seeds = page_seeds};

}  // namespace sidekey::fuzz
