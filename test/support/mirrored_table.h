// The table `t` of a LiveNode, beside a model of it in a std::map. Every change goes to both.
#pragma once

#include <array>
#include <functional>

#include "indexes/global/spec.h"
#include "indexes/table/definition.h"
#include "jobs/build/zone_index.h"
#include "query/query.h"
#include "test/support/index_kinds.h"
#include "test/support/live_node.h"
#include "test/support/parquet.h"

namespace sidekey::test {

using Names = std::vector<std::string>;

struct ModelCell {
  std::string text;
  int64_t time_ms = 0;
};

struct ModelRow {
  std::string key;
  std::map<std::string, ModelCell> cells;

  // `column` may be _row.
  [[nodiscard]] Text operator[](const std::string& column) const;
};

using RowTest = std::function<bool(const ModelRow&)>;

// A cell for each column of the change. A missing one is deleted by a put, and left by a load.
struct RowChange {
  std::string key;
  std::vector<Text> cells;
};

class MirroredTable {
 public:
  LiveNode& node() { return node_; }
  Table described() { return node_.client().table("t"); }

  // Without this, the first load makes the table, and its key is the cell cf:id.
  void create(const std::vector<Family>& families);
  void drop();

  void put(const Names& columns, const std::vector<RowChange>& rows);
  // An empty `family` deletes the whole rows.
  void erase(const Names& keys, const std::string& family = {});
  // The key is loaded as the cell `id` too. REQUIRES: the columns are of one family.
  void load(const Names& columns, const std::vector<RowChange>& rows,
            const std::map<std::string, Type>& types = {}, bool replace = false);
  void pass_seconds(int64_t seconds);

  JobStatus start_build(const IndexSpecs& specs);
  void build(const IndexSpecs& specs) { finish(start_build(specs)); }
  JobStatus start_table_index(const TableIndexRequest& request);
  JobStatus start_zone_job(const ZoneRequest& request);
  // Throws unless the job ends well.
  void finish(const JobStatus& job);
  // No names means all built indexes.
  JobStatus start_update(const Names& names, bool rebuild = false);
  void update() { finish(start_update({})); }
  JobStatus start_compaction();
  void compact() { finish(start_compaction()); }
  void set_state(const std::string& index, IndexState state);
  void drop_index(const std::string& index);
  // Waits for the compactions and updates that started by themselves.
  void settle();

  // Requires the answer to be the model's rows that pass `test`. Returns the query's summary.
  QueryPage check(const QueryRequest& request, const RowTest& test);
  // The same by a scan, and through `index` for both rows and their count.
  void check_exact(QueryRequest request, const std::string& index, const RowTest& test);
  void verify();

 protected:
  JobStatus start(std::string kind, std::string request);
  std::map<std::string, ModelRow>& rows() { return rows_; }

 private:
  void set_cell(const std::string& key, const std::string& column, const Text& text);
  void remove_cells(const std::function<bool(const std::string&, const ModelCell&)>& gone,
                    const Names& keys);
  [[nodiscard]] Names expected_lines(const QueryRequest& request, const RowTest& test) const;

  LiveNode node_;
  std::vector<Family> created_families_;
  std::map<std::string, ModelRow> rows_;
};

}  // namespace sidekey::test
