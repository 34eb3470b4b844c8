// The sections of a config file, which say what a worker may reach and how.
#pragma once

#include "cli/arguments.h"
#include "shared/source/guarded_sources.h"

namespace sidekey {

std::vector<SourceSection> source_sections(const Arguments& arguments);
std::vector<CatalogSection> catalog_sections(const Arguments& arguments);

}  // namespace sidekey
