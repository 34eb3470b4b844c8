#include "jobs/load/input_listing.h"

#include <algorithm>
#include <filesystem>

#include "shared/base/text.h"
#include "tables/files/folder_listing.h"
#include "tables/files/lake_formats.h"

namespace sidekey {
namespace {

namespace fs = std::filesystem;

// Every task is sent the list.
constexpr size_t folder_files_max = 10'000;

// A README or a checksum list among the data would pass for CSV.
void require_one_kind(const std::string& folder, const std::vector<InputFile>& files) {
  const auto unknown =
      std::ranges::find_if(files, [](const InputFile& file) { return !format_by_ending(file); });
  for (const InputFile& file : files)
    if (unknown != files.end() && !has_ending(file, ending_of(*unknown)))
      refuse("the folder {} holds files of different kinds, such as {} and {}; name those to load",
             quote(folder), quote(fs::path(unknown->name).filename().string()),
             quote(fs::path(file.name).filename().string()));
}

}  // namespace

void require_outside_logs(const std::string& uri, const InputFile& file, Sources& sources) {
  const bool is_text =
      format_by_ending(file).value_or(FileFormat::columnar) != FileFormat::columnar;
  refuse_lake_parents(sources, uri, /*is_file=*/file.uri.empty() || file.uri == uri, is_text);
}

std::vector<InputFile> list_input(const std::string& name, const std::string& uri,
                                  Sources& sources) {
  if (!sources.list(uri, [](std::string_view /*folder*/) { return false; })) refuse_absent(uri);
  std::vector<InputFile> files;
  for (const ListedFile& found : list_folder(sources, uri).files) {
    const fs::path below = fs::path(found.uri.substr(uri.size())).relative_path();
    files.push_back({.name = below.empty() ? name : (name / below).string(),
                     .bytes = found.bytes,
                     .uri = found.uri,
                     .identity = found.identity,
                     .folder = below.parent_path()});
    require_loadable(files.back());
  }
  if (files.empty()) refuse("the folder {} has no files to load", quote(name));
  if (files.size() > folder_files_max)
    refuse("the folder {} has {} files, and a load takes at most {} from one", quote(name),
           files.size(), folder_files_max);
  require_one_kind(name, files);
  require_outside_logs(uri, files[0], sources);
  return files;
}

}  // namespace sidekey
