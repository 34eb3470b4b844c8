// Choosing and combining the zone indexes that narrow a scan.
#pragma once

#include "indexes/zones/zone_kind.h"
#include "query/nomination.h"
#include "tables/candidates.h"

namespace sidekey {

// One index's search, or the AND or OR of several.
struct ZoneAccess {
  const Index* index = nullptr;
  ZoneSearch search;
  bool any = false;
  std::vector<ZoneAccess> children;
};

// Every ACTIVE zone index that helps, or just `forced`. Nothing if they could rule out no zone.
std::optional<ZoneAccess> choose_zones(const AccessQuestion& question,
                                       const Index* forced = nullptr);

// Each once.
std::vector<const Index*> indexes_of(const ZoneAccess& access);

Candidates combine_zones(
    const ZoneAccess& access,
    const std::function<Candidates(const Index&, const ZoneSearch&)>& nominate);

// `instead` is what took the choice away, or was preferred, if anything.
PlanNote explain_zones(const AccessQuestion& question, const Index& index, bool used,
                       std::string_view instead);

}  // namespace sidekey
