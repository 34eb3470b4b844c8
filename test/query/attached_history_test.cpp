#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch_get_random_seed.hpp>
#include <catch2/catch_test_macros.hpp>
#include <cctype>

#include "cli/drill/waiting.h"
#include "test/query/history.h"
#include "test/support/mirrored_folder.h"

namespace sidekey::test {
namespace {

const std::string null_partition = "__HIVE_DEFAULT_PARTITION__";
const std::map<std::string, Names> partition_values{
    {"p", {"a", "ab", "it's", "é", "\\x41", "", null_partition}},
    {"q", {"-1", "7", "256", null_partition}}};

// Small files all have this size, so that only their identity tells that one was overwritten.
constexpr size_t small_file_bytes = 12'000;

std::string escaped(const std::string& value) {
  std::string text;
  for (const unsigned char c : value)
    text += std::isalnum(c) != 0 || c == '_' ? std::string(1, static_cast<char>(c))
                                             : fmt::format("%{:02X}", c);
  return text;
}

// Whether a file's column of the type holds the cell just as it is printed.
bool holds_exactly(const std::string& type, const std::string& cell) {
  if (!type.starts_with("int")) return true;
  const int64_t number = std::strtol(cell.c_str(), nullptr, 10);
  const int64_t high_bits = number >> (std::stoi(type.substr(3)) - 1);
  return std::to_string(number) == cell && (high_bits == 0 || high_bits == -1);
}

// Random changes to the files of an attached table and to its indexes, with queries after each.
class AttachedHistory final : public History {
 public:
  AttachedHistory(uint32_t seed, Tally& tally) : History(seed, tally) {}

  void run(int steps) {
    make_table();
    probe_after_new_file();
    for (int step = 0; step < steps; ++step) {
      CAPTURE(step);
      dice_.one_in(2) ? change_indexes() : change_files();
      for (int i = 0; i < 4; ++i) query();
    }
    folder_.verify();
  }

 private:
  using Partitions = std::map<std::string, Text>;

  MirroredTable& table() override { return folder_; }
  [[nodiscard]] uint64_t version_of(const Index& index) const override {
    return indexed_at_.at(index.def.name);
  }
  [[nodiscard]] uint64_t version_of(const Table& /*table*/) const override { return changes_; }

  void make_table() {
    using enum Content;
    columns_ = {{"cf:s", text}, {"cf:n", digits}, {"cf:i", whole},
                {"cf:d", real}, {"cf:p", text},   {"cf:q", whole}};
    // This file settles the table's columns, and their widest types.
    files_["p=a/q=7/first"] = {{"p", "a"}, {"q", "7"}};
    write("p=a/q=7/first", /*widest=*/true);
    for (int i = 0; i < 8; ++i) add_file();
    folder_.attach({{"n", Type()}});
    for (const std::string& kind : all_index_kinds()) {
      build(kind);
      if (is_zoned(kind)) build(kind);
    }
  }

  // Later changes soon leave little of the first files, and make most updates start over.
  void probe_after_new_file() {
    add_file();
    for (const Index& index : built_indexes(folder_.described(), {})) {
      const std::string& name = index.def.name;
      if (index.def.kind == "table")
        run_job("update", name, [&] { return folder_.start_update({name}); });
      probe(index.def, 8);
    }
  }

  // Values come in runs, so that stripes differ.
  TextColumn random_column(const TestColumn& column, const std::string& type, size_t rows) {
    Text cell;
    return column_of(column.name.substr(3), type, rows, [&](size_t row) {
      if (row == 0 || dice_.one_in(3)) {
        const std::string value = random_value(dice_, column.content, 0);
        cell = holds_exactly(type, value) && !dice_.one_in(6) ? Text(value) : Text();
      }
      return cell;
    });
  }

  void write(const std::string& path, bool widest = false) {
    const std::vector<Names> types{{"binary"},
                                   {"binary", "binary", "int64"},
                                   {"int64", "int32", "int16"},
                                   {"double", "double", "float", "int32"}};
    const bool large = dice_.one_in(40);
    const size_t rows = large ? 1300 : dice_.below(40);
    std::vector<TextColumn> columns{column_of(
        "serial", "binary", rows, [&](size_t row) { return fmt::format("{}.{}", changes_, row); })};
    for (size_t i = 0; i < types.size(); ++i) {
      if (!widest && dice_.one_in(5)) continue;
      columns.push_back(
          random_column(columns_[i], widest ? types[i][0] : dice_.pick(types[i]), rows));
      std::swap(columns.back(), columns[dice_.below(columns.size())]);
    }
    folder_.put_file(path, columns,
                     {.format = dice_.one_in(2) ? LakeFormat::parquet : LakeFormat::orc,
                      .stripe_rows = large ? 1200 : 6 + dice_.below(10),
                      .bytes = large ? 0 : small_file_bytes},
                     files_.at(path));
    ++changes_;
  }

  void add_file() {
    std::string path;
    Partitions partitions;
    for (const auto& [name, values] : partition_values) {
      if (dice_.one_in(8)) continue;
      const std::string value = dice_.pick(values);
      path += fmt::format("{}={}/", name, escaped(value));
      if (value != null_partition) partitions[name] = value;
    }
    path += fmt::format("{}part{}", dice_.one_in(6) ? "more/" : "", dice_.below(3));
    files_[path] = partitions;
    write(path);
  }

  std::string some_file() {
    return std::next(files_.begin(), static_cast<ptrdiff_t>(dice_.below(files_.size())))->first;
  }

  void change_files() {
    const std::string path = some_file();
    if (dice_.one_in(2)) {
      write(path);
    } else if (dice_.below(20) >= files_.size() || files_.size() < 4) {
      add_file();
    } else {
      folder_.remove_file(path);
      files_.erase(path);
      ++changes_;
    }
  }

  // Now and then, files change and are read between the job's listing and its last tasks.
  void run_job(const std::string& kind, const std::string& index,
               const std::function<JobStatus()>& start) {
    const bool held = dice_.one_in(3);
    if (held) folder_.node().hold_map_tasks(kind);
    indexed_at_[index] = changes_;
    const JobStatus job = start();
    if (held) {
      wait_for("the job's listing", [&] {
        const auto now = folder_.node().client().call<JobStatus>(WatchJob{.job = job.id});
        return now.state != JobState::running || now.phase == "map" || now.phase == "zones";
      });
      for (int i = 0; i < 4; ++i) change_files();
      query();
    }
    folder_.node().release();
    folder_.finish(job);
  }

  PartitionFilter some_partitions(const std::string& column) {
    const Names& values = partition_values.at(column);
    return {.column = column, .values = {dice_.pick(values), dice_.pick(values)}};
  }

  void create(const CreateZoneIndex& index) {
    run_job("zone-index", index.name, [&] { return folder_.start_zone_job(index); });
  }

  void build_table_index(const std::string& name, bool replace) {
    TableIndexRequest request = some_table_index(name);
    request.replace = replace;
    if (dice_.one_in(2)) request.columns.emplace_back("_file");
    run_job("table-index", name, [&] { return folder_.start_table_index(request); });
  }

  void build(const std::string& kind) {
    const std::string name = fmt::format("i{}", indexed_at_.size());
    if (kind == "table") {
      build_table_index(name, /*replace=*/false);
    } else if (kind == "global") {
      IndexSpecs specs{.indexes =
                           fmt::format("{}=>cf:[{}]", name, dice_.pick(columns_).name.substr(3))};
      if (dice_.one_in(2)) specs.covered_all = name + "=>true";
      run_job("build", name, [&] { return folder_.start_build(specs); });
    } else {
      CreateZoneIndex& index = zoned_[name] = some_zone_index(name, kind);
      if (dice_.one_in(4)) index.properties["level"] = "PARTITION";
      if (dice_.one_in(3)) index.partitions = some_partitions(dice_.one_in(2) ? "p" : "q");
      create(index);
    }
    const Index built = folder_.described().indexes.at(name);
    if (!built.data.segments.at(0).left_out.empty()) ++tally_["a file changed under a job"];
  }

  void change_partitions(const IndexDef& def) {
    CreateZoneIndex index = zoned_.at(def.name);
    if (dice_.one_in(2)) {
      index.partitions = some_partitions(index.partitions.column);
      index.if_not_exists = true;
      create(index);
      return;
    }
    index.partitions.values = {dice_.pick(def.partitions.values)};
    run_job("zone-index", def.name, [&] {
      return folder_.start_zone_job(
          DropPartitions{.name = def.name, .partitions = index.partitions});
    });
    ++tally_["a partition dropped"];
    if (def.partitions.values.size() == 1) build(def.kind);
  }

  void change_indexes() {
    const IndexDef def = some_index().def;
    const size_t choice = dice_.below(10);
    if (choice < 5 && !def.partitions.values.empty()) {
      change_partitions(def);
    } else if (choice < 2 && def.kind == "table") {
      build_table_index(def.name, /*replace=*/true);
    } else if (choice < 7) {
      run_job("update", def.name, [&] { return folder_.start_update({def.name}); });
      if (def.kind != "global") probe(def);
    } else if (choice < 9) {
      build(def.kind);
      folder_.drop_index(def.name);
    } else {
      folder_.verify();
    }
  }

  // A test of where a row lies.
  std::pair<std::string, RowTest> place_test() {
    const std::string path = some_file();
    if (dice_.one_in(2))
      return {fmt::format("_file = '{}'", folder_.uri_of(path)),
              [=](const ModelRow& row) { return row.key.starts_with(path + ','); }};
    const std::pair first(path, 1 + dice_.below(12));
    return {fmt::format("_row >= '{},{}'", path, first.second), [=](const ModelRow& row) {
              const size_t comma = row.key.find(',');
              return std::pair(row.key.substr(0, comma), std::stoul(row.key.substr(comma + 1))) >=
                     first;
            }};
  }

  void query() {
    const Condition condition = ConditionMaker(dice_, columns_, 0).sql(dice_.below(3));
    RowTest test = [&](const ModelRow& row) { return condition.truth(row) == true; };
    QueryRequest request{.where = condition.text};
    if (dice_.one_in(6)) {
      const std::pair<std::string, RowTest> place = place_test();
      const bool either = dice_.one_in(3);
      request.where = request.where.text + (either ? " OR " : " AND ") + place.first;
      test = [=](const ModelRow& row) { return test(row) == either ? either : place.second(row); };
    }
    if (!dice_.one_in(5)) {
      request.columns = names_of(some_columns(2));
      if (dice_.one_in(2)) request.columns.emplace_back("_row");
      if (dice_.one_in(4)) request.columns.emplace_back("cf:_file");
    }
    if (dice_.one_in(3)) request.rows_max = 1 + dice_.below(10);
    ask(request, test);
  }

  MirroredFolder folder_;
  std::map<std::string, Partitions> files_;
  uint64_t changes_ = 0;
  std::map<std::string, uint64_t> indexed_at_;
  std::map<std::string, CreateZoneIndex> zoned_;
};

Tally run_attached_histories(uint32_t first_seed) {
  Tally tally;
  for (uint32_t seed = first_seed; seed != first_seed + 3; ++seed) {
    CAPTURE(seed);
    AttachedHistory(seed, tally).run(50);
  }
  return tally;
}

}  // namespace

TEST_CASE("every answer is exact as an attached table's files come, go and are overwritten") {
  Tally tally = run_attached_histories(1);
  check_every_kind_served(tally);
  INFO(fmt::format("{}", tally));
  for (const std::string way :
       {"chosen covered", "forced covered with changed rows", "forced fetched with changed rows",
        "global with zones", "several indexes, one on some partitions",
        "a file changed under a job", "a partition dropped"}) {
    CAPTURE(way);
    CHECK(tally[way] > 0);
  }
}

// Hidden: run it by name, with --rng-seed to repeat a failure.
TEST_CASE("random attached histories from a fresh seed", "[.]") {
  run_attached_histories(Catch::getSeed());
}

}  // namespace sidekey::test
