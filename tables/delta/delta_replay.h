// Replays a Delta log, to find the files that make one version.
#pragma once

#include <map>

#include "tables/delta/delta_file.h"
#include "tables/delta/delta_log.h"

namespace sidekey {

struct DeltaState {
  DeltaSchema schema;
  // By delta_file_key. The next version shares those that it keeps.
  std::map<std::string, std::shared_ptr<const DeltaFile>> files;
};

DeltaState replay_delta_log(Sources& sources, const std::string& root, const LogSegment& segment);

// Applies the commits that follow `before`. Nothing if they change the schema or the protocol,
// since every file's statistics must then be read again.
std::optional<DeltaState> replay_later_commits(Sources& sources, const std::string& root,
                                               const DeltaState& before, const LogSegment& segment);

}  // namespace sidekey
