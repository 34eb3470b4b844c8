#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_get_random_seed.hpp>
#include <catch2/catch_test_macros.hpp>
#include <set>

#include "test/query/history.h"

namespace sidekey::test {
namespace {

struct TableShape {
  bool created;  // Open, and with a TTL; else loaded and typed.
  size_t key_count;
  size_t rare_columns;
  int steps;
  bool all_kinds = false;  // Else its indexes are all global.
};

// Random changes to one table, with random queries after each.
class WrittenHistory final : public History {
 public:
  WrittenHistory(const TableShape& shape, uint32_t seed, Tally& tally)
      : History(seed, tally), shape_(shape) {}

  void run() {
    make_table();
    if (shape_.all_kinds) probe_after_small_change();
    may_hold_ = true;
    for (int step = 0; step < shape_.steps; ++step) {
      CAPTURE(step);
      dice_.one_in(3) ? change_indexes() : change_rows();
      // Otherwise the queries race with whatever the change set off.
      if (dice_.one_in(2)) table_.settle();
      query();
      query();
    }
    table_.verify();
  }

 private:
  MirroredTable& table() override { return table_; }
  [[nodiscard]] uint64_t version_of(const Index& index) const override {
    return index.data.version();
  }
  [[nodiscard]] uint64_t version_of(const Table& table) const override { return table.version; }

  // Later changes soon touch every stripe, and make most updates start over.
  void probe_after_small_change() {
    put(some_columns(2), 1);
    for (const Index& index : built_indexes(table_.described(), {})) {
      if (index.def.kind == "table") table_.finish(table_.start_update({index.def.name}));
      if (index.def.kind != "global") probe(index.def, 16);
    }
  }

  void make_table() {
    using enum Content;
    if (shape_.created) {
      families_ = {"a", "b", "brief"};
      columns_ = {{"a:s", text},   {"a:n", digits},   {"b:s", text},
                  {"b:n", digits}, {"brief:s", text}, {"brief:n", digits}};
      table_.create({{"a"}, {"b"}, {"brief", 100}});
      build("global");
      if (shape_.all_kinds) build(dice_.pick(all_index_kinds()));
      load("a");
    } else {
      families_ = {"cf"};
      columns_ = {
          {"cf:s", text}, {"cf:n", digits}, {"cf:i", whole}, {"cf:d", real}, {"cf:t", text}};
      load("cf");
    }
    load(families_.back());
    for (size_t i = 0; i < shape_.rare_columns; i += 30) put(rare_columns(i, 30), 3);
    if (shape_.rare_columns > 0) columns_.push_back(rare_columns(0, 1)[0]);
    for (int i = 0; !shape_.all_kinds && i < 3; ++i) build("global");
    for (size_t i = 1; shape_.all_kinds && i < 2 * all_index_kinds().size(); ++i)
      build(all_index_kinds()[i / 2]);
  }

  [[nodiscard]] std::vector<TestColumn> rare_columns(size_t first, size_t count) const {
    std::vector<TestColumn> rare;
    for (size_t i = first; i < first + count; ++i)
      rare.push_back({fmt::format("{}:rare{}", families_[i % families_.size()], i)});
    return rare;
  }

  Names some_keys(size_t count) {
    Names keys(count);
    for (std::string& key : keys) key = random_value(dice_, Content::row_key, shape_.key_count);
    return keys;
  }

  std::vector<Text> cells_for(const std::vector<TestColumn>& columns) {
    std::vector<Text> cells;
    cells.reserve(columns.size());
    for (const TestColumn& column : columns)
      cells.push_back(dice_.one_in(4) ? Text() : random_value(dice_, column.content, 0));
    return cells;
  }

  size_t batch_size() { return 1 + dice_.below(dice_.one_in(6) ? shape_.key_count / 2 : 8); }

  void put(const std::vector<TestColumn>& columns, size_t row_count) {
    std::vector<RowChange> rows;
    for (const std::string& key : some_keys(row_count)) rows.push_back({key, cells_for(columns)});
    table_.put(names_of(columns), rows);
  }

  void load(const std::string& family, bool replace = false) {
    std::vector<TestColumn> columns = columns_;
    std::erase_if(columns,
                  [&](const TestColumn& each) { return !each.name.starts_with(family + ':'); });
    std::vector<RowChange> rows;
    const Names keys = some_keys(shape_.key_count + 20);
    // Half the loads leave the stripes of the earlier keys alone.
    const std::string first_key = dice_.one_in(2) ? "k3" : "";
    for (const std::string& key : std::set(keys.begin(), keys.end())) {
      // Long runs of equal rows leave zone indexes some stripes to skip.
      const bool repeats =
          shape_.all_kinds && !rows.empty() && !dice_.one_in(shape_.key_count / 12);
      if (key >= first_key) rows.push_back({key, repeats ? rows.back().cells : cells_for(columns)});
    }
    std::map<std::string, Type> types;
    if (!shape_.created)
      types = {{"i", {.kind = TypeKind::int64}}, {"d", {.kind = TypeKind::float64}}};
    table_.load(names_of(columns), rows, types, replace);
  }

  void change_cells() {
    const size_t kind = dice_.below(11);
    if (kind < 6) {
      std::vector<TestColumn> columns = some_columns(4);
      if (shape_.rare_columns > 0)
        columns.append_range(rare_columns(1 + dice_.below(shape_.rare_columns), 2));
      put(columns, batch_size());
    } else if (kind < 9) {
      const std::string family = dice_.one_in(2) ? dice_.pick(families_) : "";
      table_.erase(some_keys(batch_size()), family);
    } else {
      // Some of these add up to the very moment of an expiry.
      table_.pass_seconds(dice_.pick(std::array{1, 10, 20, 49, 50, 100}));
    }
  }

  void change_rows() {
    if (dice_.one_in(100)) {
      table_.drop();
      make_table();
    } else if (dice_.one_in(12)) {
      const bool replace = dice_.one_in(6);
      load(dice_.pick(families_), replace);
    } else {
      change_cells();
    }
  }

  // Now and then, rows change and are read while the job's tasks are held.
  void run_job(const std::string& kind, const std::function<JobStatus()>& start) {
    const bool held = may_hold_ && dice_.one_in(3);
    if (held) {
      // Held tasks of other jobs could fill every slot.
      table_.settle();
      table_.node().hold_map_tasks(kind);
    }
    const JobStatus job = start();
    for (int changes = 0; held && changes < 2; ++changes) {
      change_cells();
      if (kind != "update" && kind != "compact" && dice_.one_in(2)) table_.compact();
      query();
    }
    table_.node().release();
    table_.finish(job);
  }

  std::string spec_of(const std::vector<TestColumn>& columns, bool with_types) {
    Names parts;
    for (const auto& [name, content] : columns) {
      const size_t colon = name.find(':');
      const std::string type = with_types && content == Content::digits
                                   ? dice_.pick(Names{"", "->INTEGER", "->LONG", "->FLOAT"})
                                   : "";
      parts.push_back(
          fmt::format("{}:[{}{}]", name.substr(0, colon), name.substr(colon + 1), type));
    }
    return fmt::format("{}", fmt::join(parts, ";"));
  }

  void build(const std::string& kind) {
    const std::string name = fmt::format("i{}", ++builds_);
    if (kind == "global")
      build_global(name + "=>");
    else if (kind == "table")
      run_job("table-index", [&] { return table_.start_table_index(some_table_index(name)); });
    else
      run_job("zone-index", [&] { return table_.start_zone_job(some_zone_index(name, kind)); });
  }

  void edit_table_index(const std::string& name) {
    TableIndexRequest request = some_table_index(name);
    request.replace = true;
    run_job("table-index", [&] { return table_.start_table_index(request); });
    ++tally_["a table index edited"];
  }

  // The indexes that can share an update with this one.
  Names companions_of(const IndexDef& def) {
    Names names;
    for (const Index& index : built_indexes(table_.described(), {}))
      if (index.def.name == def.name || (!is_zoned(def.kind) && !is_zoned(index.def.kind)))
        names.push_back(index.def.name);
    return names;
  }

  void build_global(const std::string& start) {
    const std::vector<TestColumn> key = some_columns(3);
    IndexSpecs specs{.indexes = start + spec_of(key, true)};
    if (dice_.one_in(3)) specs.covered = start + spec_of(some_columns(3), false);
    if (dice_.one_in(3)) specs.covered_families = start + dice_.pick(families_);
    if (dice_.one_in(3)) specs = {.indexes = specs.indexes, .covered_all = start + "true"};
    if (key[0].content == Content::text && dice_.one_in(2))
      specs.split_keys = start + R"([\x01a,\x01b,\x01\xFF])";
    run_job("build", [&] { return table_.start_build(specs); });
  }

  void change_indexes() {
    const Index index = some_index();
    const std::string& name = index.def.name;
    const size_t kind = dice_.below(16);
    if (index.state == IndexState::inactive) {
      table_.build({.indexes = name});
    } else if (index.state == IndexState::unusable && kind < 8) {
      table_.set_state(name, IndexState::active);
    } else if (index.def.kind == "table" && (kind == 0 || kind >= 14)) {
      edit_table_index(name);
    } else if (kind < 7) {
      run_job("update", [&] {
        return table_.start_update(kind < 3 ? Names{name} : companions_of(index.def));
      });
      // An index seldom keeps several segments for long.
      for (int i = 0; i < 8; ++i) query();
    } else if (kind < 11) {
      if (kind == 7) table_.finish(table_.start_update(companions_of(index.def), /*rebuild=*/true));
      run_job("compact", [&] { return table_.start_compaction(); });
    } else if (kind == 11) {
      table_.set_state(name, dice_.one_in(2) ? IndexState::unusable : IndexState::inactive);
    } else if (kind < 14) {
      build(index.def.kind);
      table_.drop_index(name);
    } else {
      table_.verify();
    }
  }

  void query() {
    ConditionMaker maker(dice_, columns_, shape_.key_count);
    const bool sql = !dice_.one_in(3);
    const size_t depth = dice_.below(4);
    const Condition condition = sql ? maker.sql(depth) : maker.filter(depth);
    const RowTest test = [&](const ModelRow& row) { return condition.truth(row) == true; };
    QueryRequest request;
    if (sql)
      request.where = condition.text;
    else
      request.filter = condition.text;
    if (!dice_.one_in(4)) request.columns = names_of(some_columns(2));
    if (dice_.one_in(2)) request.rows_max = 1 + dice_.below(10);
    if (dice_.one_in(4))
      request.shape = ResultShape::cells;
    else if (!request.columns.empty())
      request.columns.emplace_back("_row");
    ask(request, test);
  }

  TableShape shape_;
  MirroredTable table_;
  Names families_;
  int builds_ = 0;
  bool may_hold_ = !shape_.all_kinds;
};

const std::vector<TableShape> global_shapes{
    {.created = true, .key_count = 40, .rare_columns = 0, .steps = 150},
    {.created = false, .key_count = 60, .rare_columns = 0, .steps = 150},
    {.created = true, .key_count = 100, .rare_columns = 300, .steps = 70},
    {.created = true, .key_count = 3500, .rare_columns = 0, .steps = 30},
    {.created = false, .key_count = 3500, .rare_columns = 0, .steps = 30},
};

const std::vector<TableShape> mixed_shapes{
    {.created = true, .key_count = 40, .rare_columns = 0, .steps = 80, .all_kinds = true},
    {.created = false, .key_count = 60, .rare_columns = 0, .steps = 80, .all_kinds = true},
    {.created = true, .key_count = 100, .rare_columns = 300, .steps = 15, .all_kinds = true},
    {.created = true, .key_count = 3500, .rare_columns = 0, .steps = 12, .all_kinds = true},
    {.created = false, .key_count = 3500, .rare_columns = 0, .steps = 20, .all_kinds = true},
};

Tally run_histories(const std::vector<TableShape>& shapes, uint32_t first_seed) {
  Tally tally;
  uint32_t seed = first_seed;
  for (const TableShape& shape : shapes) {
    CAPTURE(seed, shape.created, shape.key_count, shape.rare_columns, shape.all_kinds);
    WrittenHistory(shape, seed++, tally).run();
  }
  return tally;
}

}  // namespace

TEST_CASE("every answer is exact through random writes, builds, compactions and expiries") {
  Tally tally = run_histories(global_shapes, 1);
  INFO(fmt::format("{}", tally));
  CHECK(tally["several indexes"] > 0);
  for (const char* how : {"chosen", "forced"})
    for (const char* way : {"covered", "fetched"})
      for (const char* state : {"", " in segments", " with changed rows"})
        CHECK(tally[fmt::format("{} {}{}", how, way, state)] > 0);
}

TEST_CASE("every answer is exact through such a history with zone and table indexes too") {
  Tally tally = run_histories(mixed_shapes, 1);
  check_every_kind_served(tally);
  CHECK(tally["minmax skips stripes"] > 0);
  CHECK(tally["a table index edited"] > 0);
}

// Hidden: run it by name, with --rng-seed to repeat a failure.
TEST_CASE("random histories from a fresh seed", "[.]") {
  run_histories(global_shapes, Catch::getSeed());
  run_histories(mixed_shapes, Catch::getSeed());
}

}  // namespace sidekey::test
