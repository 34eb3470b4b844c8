#include "cli/catalog_listing.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "indexes/global/entry_encoder.h"
#include "indexes/global/key_column.h"
#include "indexes/global/spec.h"
#include "indexes/table/shards.h"
#include "shared/model/schema.h"
#include "shared/table/table_view.h"

namespace sidekey {
namespace {

std::string describe_split_keys(const Index& index, bool brief) {
  constexpr size_t brief_keys_max = 4;
  constexpr size_t brief_key_bytes_max = 24;
  brief &= index.def.split_keys.empty();
  std::vector<std::string> shown;
  for (const std::string& key : index.data.split_keys) {
    if (brief && shown.size() == brief_keys_max)
      return fmt::format("[{},...]", fmt::join(shown, ","));
    // Only text can be cut short and still be read.
    const bool cut = brief && is_text(key_type(index.def.key[0]));
    shown.push_back(format_split_key(index.def, cut ? key.substr(0, brief_key_bytes_max) : key));
  }
  return shown.empty() ? "" : fmt::format("[{}]", fmt::join(shown, ","));
}

// The shortest among the families that its entries are made of.
std::string describe_ttl(const Table& table, const IndexDef& index) {
  Selection held;
  select_index_cells(index, held);
  for (const ColumnDef& column : held.columns) held.families.emplace_back(family_of(column.name));
  std::vector<Family> families = table.schema.families;
  std::erase_if(families, [&](const Family& family) {
    return !std::ranges::contains(held.families, family.name);
  });
  const int64_t ttl_ms = shortest_ttl_ms(families);
  return ttl_ms == 0 ? "FOREVER" : std::to_string(ttl_ms / 1000);
}

std::string_view origin_name(IndexOrigin origin) {
  constexpr std::array names{"custom", "recommended", "base"};
  return names.at(static_cast<size_t>(origin));
}

Cell changed_rows(const Table& table, const Index& index, const IndexListingOptions& options) {
  if (!is_built(index)) return {};
  if (!table.attached)
    return number_cell(TableView::of(table, 0).after(index.data.version()).stored_rows());
  const auto given = options.changed_rows.find(index.def.name);
  return given == options.changed_rows.end() ? Cell() : number_cell(given->second);
}

}  // namespace

std::string format_columns(const Schema& schema, std::span<const ColumnDef> columns) {
  std::string text;
  for (const ColumnDef& column : columns)
    text += fmt::format("{}{}", text.empty() ? "" : ",", display_name(schema, column.name));
  return text;
}

Listing list_tables(std::span<const Table> tables) {
  Listing listing{.columns = {text_column("name"), text_column("key"), number_column("columns"),
                              number_column("rows"), number_column("layers"),
                              number_column("bytes"), number_column("indexes"),
                              text_column("attached")}};
  for (const Table& table : tables) {
    listing.add({text_cell(table.name), text_cell(format_columns(table.schema, table.schema.key)),
                 number_cell(table.schema.columns.size()), number_cell(table_rows(table)),
                 number_cell(table.layers.size()), number_cell(table_bytes(table)),
                 number_cell(table.indexes.size()),
                 table.attached ? text_cell(table.attached->uri) : Cell()});
  }
  return listing;
}

std::vector<uint64_t> partition_sizes(const Index& index) {
  const IndexDef& def = index.def;
  const auto& split_keys = index.data.split_keys;
  std::vector<uint64_t> sizes(def.kind == IndexKind::global ? split_keys.size() + 1
                                                            : def.layout.shards);
  for (const Segment& segment : index.data.segments) {
    for (const DataFile& file : segment.files) {
      if (is_zoned(def.kind))
        sizes.push_back(file.rows);
      else if (def.kind == IndexKind::table)
        sizes.at(shard_of_key(file.first_key)) += file.rows;
      else
        sizes[std::ranges::upper_bound(split_keys, file.first_key) - split_keys.begin()] +=
            file.rows;
    }
  }
  return sizes;
}

uint64_t index_bytes(const Index& index) {
  uint64_t bytes = 0;
  for (const Segment& segment : index.data.segments)
    bytes += total_bytes(segment.files) + (segment.listing ? segment.listing->bytes : 0);
  return bytes;
}

Listing list_indexes(const Table& table, const IndexListingOptions& options) {
  Listing listing{
      .columns = {text_column("name"), text_column("kind"), text_column("columns"),
                  text_column("covered"), text_column("ttl"), text_column("split_keys"),
                  number_column("partitions"), text_column("state"), number_column("entries"),
                  number_column("bytes"), text_column("checksum"), number_column("segments"),
                  number_column("changed_rows"), text_column("reason"), text_column("sort_by"),
                  text_column("shard_by"), text_column("origin"), number_column("hits")}};
  for (const auto& [name, index] : table.indexes) {
    const IndexDef& def = index.def;
    const bool tabular = def.kind == IndexKind::table;
    Segment all;
    for (const Segment& segment : index.data.segments) {
      all.entries += segment.entries;
      all.checksum += segment.checksum;
    }
    std::vector<ColumnDef> sort_by;
    for (const KeyColumn& key : def.key)
      if (tabular) sort_by.push_back(key.column);
    listing.add({text_cell(name), text_cell(kind_name(def.kind)),
                 text_cell(tabular ? format_columns(table.schema, def.layout.columns)
                                   : format_key_columns(def)),
                 text_cell(def.covered), text_cell(describe_ttl(table, def)),
                 text_cell(describe_split_keys(index, options.brief)),
                 number_cell(partition_sizes(index).size()), text_cell(state_name(index.state)),
                 number_cell(all.entries), number_cell(index_bytes(index)),
                 text_cell(is_built(index) ? fmt::format("{:016x}", all.checksum) : ""),
                 number_cell(index.data.segments.size()), changed_rows(table, index, options),
                 text_cell(index.reason), text_cell(format_columns(table.schema, sort_by)),
                 text_cell(display_name(table.schema, def.layout.shard_by)),
                 text_cell(tabular ? origin_name(def.layout.origin) : ""),
                 number_cell(hits_of(options.usage, name))});
  }
  return listing;
}

}  // namespace sidekey
