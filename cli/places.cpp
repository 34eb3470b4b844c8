#include "cli/places.h"

#include "cli/node.h"
#include "shared/base/error.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

std::vector<SourceSection> source_sections(const Arguments& arguments) {
  std::map<std::string, SourceSection> named;
  for (const auto& [name, values] : arguments.options) {
    if (!name.starts_with("source.")) continue;
    const std::string title = name.substr(0, name.rfind('.'));
    const std::string key = name.substr(title.size() + 1);
    SourceSection& section = named[title];
    const std::map<std::string, std::string*> settings{{"root", &section.root},
                                                       {"endpoint", &section.s3.endpoint},
                                                       {"region", &section.s3.region},
                                                       {"profile", &section.s3.profile}};
    if (title == "source" || !settings.contains(key))
      fail(ErrorKind::usage,
           "the config file sets {}; a [source.NAME] section takes root, endpoint, region and "
           "profile, and other options go above the first section",
           quote(name));
    if (values.size() > 1) fail(ErrorKind::usage, "[{}] sets {} twice", printable(title), key);
    *settings.at(key) = values.at(0);
  }
  std::vector<SourceSection> sections;
  for (const auto& [title, section] : named) {
    if (!is_s3(section.root) && !section.root.starts_with('/'))
      fail(ErrorKind::usage, "[{}] needs a root: an absolute path, or s3://BUCKET/PREFIX",
           printable(title));
    sections.push_back(section);
  }
  return sections;
}

}  // namespace

std::shared_ptr<GuardedSources> make_sources(const Arguments& arguments, Reach reach) {
  auto sources = std::make_shared<GuardedSources>(reach, source_sections(arguments));
  if (reach == Reach::anywhere) return sources;
  sources->exclude(data_directory(arguments));
  for (const char* option : {"config", "token-file"})
    if (arguments.has(option)) sources->exclude(arguments.text(option));
  return sources;
}

std::filesystem::path scratch_directory(const Arguments& arguments) {
  if (!arguments.has("scratch")) return std::filesystem::temp_directory_path();
  const std::string directory = arguments.text("scratch");
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) refuse("cannot use {} for --scratch: {}", quote(directory), error.message());
  return directory;
}

}  // namespace sidekey
