#include "cli/config_sections.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

// Each key of a section, with the place for its value.
using SectionKeys = std::vector<std::pair<std::string_view, std::string*>>;

// The sections [KIND.NAME], by their titles.
template <class Section>
std::map<std::string, Section> sections_of(const Arguments& arguments, const std::string& kind,
                                           SectionKeys (*keys_of)(Section&)) {
  std::map<std::string, Section> named;
  for (const auto& [name, values] : arguments.options) {
    if (!name.starts_with(kind + ".")) continue;
    const std::string title = name.substr(0, name.rfind('.'));
    const std::string key = name.substr(title.size() + 1);
    const SectionKeys keys = keys_of(named[title]);
    const auto setting = std::ranges::find(keys, key, &SectionKeys::value_type::first);
    if (title == kind || setting == keys.end())
      fail(ErrorKind::usage,
           "the config file sets {}; a [{}.NAME] section takes {} and {}, and other options go "
           "above "
           "the first section",
           quote(name), kind,
           fmt::join(keys | std::views::keys | std::views::take(keys.size() - 1), ", "),
           keys.back().first);
    if (values.size() > 1) fail(ErrorKind::usage, "[{}] sets {} twice", printable(title), key);
    *setting->second = values.at(0);
  }
  return named;
}

SectionKeys source_keys(SourceSection& section) {
  return {{"root", &section.root},
          {"endpoint", &section.s3.endpoint},
          {"region", &section.s3.region},
          {"profile", &section.s3.profile},
          {"addressing", &section.s3.addressing}};
}

SectionKeys catalog_keys(CatalogSection& section) {
  return {{"url", &section.url},
          {"prefix", &section.prefix},
          {"token-file", &section.token_file},
          {"client-id", &section.client_id},
          {"client-secret-file", &section.client_secret_file},
          {"token-url", &section.token_url},
          {"scope", &section.scope},
          {"signing-name", &section.signing.service},
          {"region", &section.signing.region},
          {"profile", &section.signing.profile}};
}

}  // namespace

std::vector<SourceSection> source_sections(const Arguments& arguments) {
  std::vector<SourceSection> sections;
  for (const auto& [title, section] : sections_of(arguments, "source", source_keys)) {
    if (!is_s3(section.root) && !section.root.starts_with('/'))
      fail(ErrorKind::usage, "[{}] needs a root: an absolute path, or s3://BUCKET/PREFIX",
           printable(title));
    sections.push_back(section);
  }
  return sections;
}

std::vector<CatalogSection> catalog_sections(const Arguments& arguments) {
  std::vector<CatalogSection> sections;
  for (auto& [title, section] : sections_of(arguments, "catalog", catalog_keys)) {
    if (section.url.empty() || section.url.contains('?'))
      fail(ErrorKind::usage, "[{}] needs a url, without any ?warehouse", printable(title));
    if (section.client_id.empty() != section.client_secret_file.empty())
      fail(ErrorKind::usage, "[{}] needs both client-id and client-secret-file", printable(title));
    const std::array ways{section.token_file, section.client_id, section.signing.service};
    if (std::ranges::count(ways, "") < 2)
      fail(ErrorKind::usage, "[{}] takes only one of token-file, client-id and signing-name",
           printable(title));
    section.url = CatalogAddress::parse(section.url).base;
    sections.push_back(section);
  }
  return sections;
}

}  // namespace sidekey
