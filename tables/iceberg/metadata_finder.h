// Finds an Iceberg table's current metadata: in a catalog, by a version hint, or as the file that
// the user named. It never picks the file with the highest number, since that may be uncommitted.
#pragma once

#include "shared/source/sources.h"
#include "tables/table_address.h"

namespace sidekey {

// What tells whether the metadata is still the current one.
struct MetadataMark {
  std::string catalog_tag;
  OutsideFile file;
  int64_t number = 0;  // Of a file named as in v12.metadata.json that a hint led to.
};

struct FoundMetadata {
  MetadataMark mark;
  std::string source;  // For messages.
  std::string json;    // From a catalog, it has the metadata as a member.
};

bool names_metadata_file(std::string_view uri);
std::string version_hint_of(const std::string& table);

// Nothing if it is still that of `known`, which may be null.
std::optional<FoundMetadata> find_metadata(Sources& sources, const TableAddress& address,
                                           const MetadataMark* known);

}  // namespace sidekey
