// What the cluster knows about its tables and indexes. Twins: model.capnp.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "shared/model/type.h"

namespace sidekey {

using JobId = uint64_t;

// An immutable file in the store, holding rows or entries in key order.
struct DataFile {
  std::string name;
  uint64_t bytes = 0;
  uint64_t checksum = 0;  // Of the whole file.
  uint64_t rows = 0;
  std::string first_key;
  uint32_t stream = 0;  // Which of a job's outputs it belongs to.
};

// The keys from `start` to before `end`. An empty `end` is no bound.
struct KeyRange {
  std::string start;
  std::string end;

  [[nodiscard]] bool ends_before(std::string_view key) const { return !end.empty() && key >= end; }
  bool operator==(const KeyRange&) const = default;
};

struct ColumnDef {
  std::string name;  // family:qualifier. A family has no colon in it.
  Type type;

  bool operator==(const ColumnDef&) const = default;
};

struct Family {
  std::string name;
  uint64_t ttl_seconds = 0;  // 0 keeps cells for ever.
};

struct Schema {
  std::vector<Family> families;
  std::vector<ColumnDef> columns;
  std::vector<ColumnDef> key;  // Empty when rows are numbered.
};

struct Layer {
  uint64_t version = 0;  // The table version that added it.
  int64_t time_ms = 0;   // The time of every cell that carries none of its own.
  uint64_t rows = 0;
  std::vector<DataFile> files;  // In key order; no two overlap.
};

// Some cells of each row: `columns` by position, then every other cell of `families` by name.
struct Selection {
  std::vector<ColumnDef> columns;
  std::vector<std::string> families;
};

struct KeyColumn {
  ColumnDef column;
  Type declared;  // What the spec says that the cells must be; else the column's type.
};

struct IndexDef {
  std::string name;
  std::vector<KeyColumn> key;
  Selection stored;                     // The cells in an entry's value.
  std::string covered;                  // What the user asked to cover, for `show`.
  std::vector<std::string> split_keys;  // Encoded and ascending; empty to sample them.
};

// Stored: append only.
enum class IndexState : uint8_t { inactive, building, active, unusable, dropping };

struct IndexData {
  uint64_t version = 0;  // The table version that it is a function of.
  uint64_t entries = 0;
  uint64_t checksum = 0;
  std::vector<std::string> split_keys;  // Given or sampled.
  std::vector<DataFile> files;          // In key order; none crosses a split key.
};

struct Index {
  IndexDef def;
  IndexState state = IndexState::inactive;
  JobId job = 0;  // The last to change it. No other job may publish it or take it back.
  IndexData data;
};

inline bool is_built(const Index& index) {
  return index.state == IndexState::active || index.state == IndexState::unusable;
}

struct Table {
  std::string name;
  uint64_t revision = 0;  // Rises with every change, indexes included; never reused.
  uint64_t version = 0;   // Rises when rows change.
  Schema schema;
  std::vector<Layer> layers;  // Oldest first.
  std::map<std::string, Index> indexes;
};

struct Catalog {
  uint64_t revision = 0;
  std::map<std::string, Table> tables;
};

// The request of a job that acts on some indexes of its table.
struct IndexNames {
  std::vector<std::string> names;
};

struct PutTable {
  Table table;
};
struct PutIndex {
  std::string table;
  Index index;
};
struct RemoveIndex {
  std::string table;
  std::string index;
};
using CatalogEdit = std::variant<PutTable, PutIndex, RemoveIndex>;

// REQUIRES: the table that an index edit names exists.
void apply_edit(Catalog& catalog, const CatalogEdit& edit);

// These refuse an unknown name, and say which are known.
const Table& find_table(const Catalog& catalog, const std::string& name);
const Index& find_index(const Table& table, const std::string& name);

std::string_view state_name(IndexState state);
uint64_t row_count(const Table& table);
uint64_t total_bytes(const std::vector<DataFile>& files);
uint64_t total_rows(const std::vector<DataFile>& files);
std::vector<std::string> file_names(const Table& table);

// The one of `files`, which are in key order, where `key` is or would be.
size_t file_holding(const std::vector<DataFile>& files, std::string_view key);

// The ranges between ascending `cuts`, which together hold every key.
std::vector<KeyRange> ranges_between(const std::vector<std::string>& cuts);

}  // namespace sidekey
