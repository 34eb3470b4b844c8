#include "cli/drill/workload.h"

#include <boost/json/parse.hpp>
#include <fstream>
#include <sstream>

#include "cli/drill/temporary_directory.h"
#include "cli/drill/waiting.h"

namespace sidekey {
namespace {

const std::string table = "drill";
// Enough stripes for every map task to get several.
constexpr int generated_rows = 60'000;

std::vector<boost::json::value> indexes_printed_by(const Program& build) {
  std::vector<boost::json::value> indexes;
  std::istringstream lines(build.output());
  for (std::string line; std::getline(lines, line);) indexes.push_back(boost::json::parse(line));
  return indexes;
}

void require_success(Program& program) {
  wait_without_limit([&] { return program.exit_status().has_value(); });
  throw_if_interrupted();
  if (program.exit_status() != 0)
    refuse("the {} failed before any fault:\n{}", program.name(), program.last_messages());
}

}  // namespace

Program Workload::start_load(const std::string& place,
                             const std::filesystem::path& directory) const {
  std::vector<std::string> words{sidekey, "load", table, std::filesystem::absolute(file), place};
  words.append_range(load_options);
  return {"load", std::move(words), directory};
}

Program Workload::start_build(const std::string& place, uint64_t rows_per_second_max,
                              const std::filesystem::path& directory) const {
  return {"build",
          {sidekey, "build", table, index_spec, place, "--format=jsonl",
           fmt::format("--max-rows-per-second={}", rows_per_second_max)},
          directory};
}

Program Workload::start_verify(const std::string& place,
                               const std::filesystem::path& directory) const {
  return {"verify", {sidekey, "verify", table, place}, directory};
}

Workload generate_workload(const std::filesystem::path& sidekey, const std::string& file) {
  std::ofstream out(file);
  out << "id,customer,amount\n";
  for (uint64_t id = 0; id < generated_rows; ++id)
    out << fmt::format("{},c{},{}\n", id, id * 7919 % 5003, id * 104'729 % 99'991);
  if (!out.flush()) refuse("cannot write {}", file);
  return {.sidekey = sidekey,
          .file = file,
          .load_options = {"--key=id"},
          .index_spec = "by_customer=>cf:[customer],[amount]"};
}

void build_undisturbed(Workload& workload) {
  const TemporaryDirectory directory;
  const std::string place = "--data=" + directory / "data";
  Program load = workload.start_load(place, directory.path());
  require_success(load);
  Program build = workload.start_build(place, 0, directory.path());
  require_success(build);
  workload.rows = indexes_printed_by(build).at(0).at("entries").to_number<uint64_t>();
  workload.checksum = checksum_printed_by(build);
}

std::string checksum_printed_by(const Program& build) {
  std::string joined;
  for (const boost::json::value& index : indexes_printed_by(build))
    joined += (joined.empty() ? "" : ",") + std::string(index.at("checksum").as_string());
  return joined;
}

}  // namespace sidekey
