#include "shared/source/steady_listing.h"

#include <algorithm>

#include "shared/base/error.h"
#include "shared/base/text.h"

namespace sidekey {
namespace {

constexpr int passes_max = 20;

bool keeps_every_file(const ListingPass& earlier, const ListingPass& later) {
  if (!earlier.files || !later.files) return !earlier.files && !later.files;
  return std::ranges::all_of(*earlier.files, [&](const OutsideFile& file) {
    return is_hidden_name(last_step(file.uri)) ||
           std::ranges::binary_search(*later.files, file.uri, {}, &OutsideFile::uri);
  });
}

// Whether `pass` cannot have missed both a removed file and the file that replaced it.
bool is_complete(const ListingPass& pass, const ListingPass& earlier) {
  if (pass.met_a_removal) return false;
  if (pass.is_of_one_moment) return true;
  return !earlier.met_a_removal && keeps_every_file(earlier, pass);
}

}  // namespace

std::optional<std::vector<OutsideFile>> list_steadily(const std::string& uri,
                                                      const std::function<ListingPass()>& list) {
  ListingPass earlier{.met_a_removal = true};
  for (int passes = 0; passes < passes_max; ++passes) {
    ListingPass pass = list();
    if (is_complete(pass, earlier)) return std::move(pass.files);
    earlier = std::move(pass);
  }
  fail(ErrorKind::unavailable, "files kept going from {} while it was listed; try again",
       printable(uri));
}

}  // namespace sidekey
