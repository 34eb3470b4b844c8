#include "tables/files/lake_formats.h"

#include <algorithm>
#include <ranges>

#include "formats/columnar/versioned_rows.h"
#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/calendar.h"
#include "shared/source/local_files.h"
#include "shared/source/steady_listing.h"
#include "tables/files/spark_stream.h"

namespace sidekey {
namespace {

constexpr std::string_view delta = "a Delta Lake";
constexpr std::string_view hudi = "a Hudi";
constexpr std::string_view iceberg = "an Iceberg";

bool is_date(std::string_view digits) {
  return digits.size() >= 8 && (digits.starts_with("19") || digits.starts_with("20")) &&
         parse_date(fmt::format("{}-{}-{}", digits.substr(0, 4), digits.substr(4, 2),
                                digits.substr(6, 2)));
}

// As in base_0000005, delta_0000001_0000001_0000 and delete_delta_0000002_0000002. People name
// folders like these too, but after a day, as in delta_20240101.
bool is_acid_folder(std::string_view name) {
  constexpr size_t digits_min = 7;
  return std::ranges::any_of(
      std::array{"base_", "delta_", "delete_delta_"}, [&](std::string_view start) {
        if (!name.starts_with(start) || name.contains('.')) return false;
        const std::string_view rest = name.substr(start.size());
        const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789"));
        const bool has_range = rest.substr(number.size()).starts_with('_');
        return number.size() >= digits_min && !is_date(number) && (has_range || start == "base_");
      });
}

std::string_view format_marked_by(std::string_view name) {
  if (name == "_delta_log") return delta;
  if (name == ".hoodie" || name.starts_with(".hoodie_partition_metadata")) return hudi;
  if (name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz")) return iceberg;
  if (name == "_orc_acid_version" || is_acid_folder(name)) return hive_acid;
  return {};
}

}  // namespace

void refuse_lake_path(const std::string& uri, std::string_view path) {
  for (const auto part : std::views::split(path, '/')) {
    const auto format = format_marked_by(std::string_view(part));
    if (format == delta) refuse_format(uri, format, path, "name the folder that holds _delta_log");
    if (format == iceberg)
      refuse_format(
          uri, format, path,
          "name the table's folder if it has a version hint, or else its current metadata "
          "file, or its name with " SETTING("catalog"));
    if (!format.empty()) refuse_format(uri, format, path);
    if (std::string_view(part) == spark_stream_log)
      refuse(
          "{} holds files of a Spark stream (see {}), whose log says which of them count; name the "
          "folder that holds {}",
          printable(uri), quote(path), spark_stream_log);
  }
}

void refuse_lake_parents(Sources& sources, const std::string& uri, bool is_file, bool is_text) {
  // A link may lead into the middle of a table.
  if (const std::string real = uri.starts_with('/') ? real_path(uri) : uri; real != uri)
    refuse_lake_parents(sources, real, is_file, is_text);
  const auto look_into = [&](const std::string& folder) {
    try {
      return sources.list(folder, [](std::string_view /*below*/) { return false; })
          .value_or(std::vector<OutsideFile>());
    } catch (const Error& error) {
      // A server need not be allowed to see above what it was given.
      if (error.kind() != ErrorKind::invalid) throw;
      return std::vector<OutsideFile>();
    }
  };
  const size_t root = uri.starts_with('/') ? 0 : uri.find("//") + 1;
  const auto parent = [](std::string_view path) { return path.substr(0, path.rfind('/')); };
  // Further up, such a name is more likely a date than a transaction.
  if (const std::string_view name = last_step(is_file ? parent(uri) : uri); is_acid_folder(name))
    refuse_format(uri, hive_acid, name);
  for (std::string_view below = uri; parent(below).size() > root; below = parent(below)) {
    const std::string folder(parent(below));
    if (!sources.are_reached_alike(uri, folder)) break;
    std::vector<std::string> marks{fmt::format("/{}", spark_stream_log)};
    if (!is_text) marks.insert(marks.end(), {"/_delta_log", "/.hoodie"});
    if (!is_text && last_step(below) == "data") marks.emplace_back("/metadata");
    for (const std::string& mark : marks)
      for (const OutsideFile& file : look_into(folder + mark))
        refuse_lake_path(uri, std::string_view(file.uri).substr(folder.size() + 1));
  }
}

}  // namespace sidekey
