#include "shared/base/error.h"

#include <cstdio>
#include <cstdlib>

namespace sidekey {

void fail_damaged(const std::string& file, std::string_view cause) {
  throw Error(ErrorKind::corrupt, fmt::format("store file {} is damaged: {}", file, cause), file);
}

void require_format(std::string_view what, uint64_t found, uint64_t known) {
  if (found >= 1 && found <= known) return;
  refuse("{} has format version {}, and this sidekey reads version {}; use a newer sidekey", what,
         found, known);
}

void invariant_broken(const char* claim, std::source_location where) {
  fmt::print(stderr, "sidekey: internal error at {}:{}: expected that {}\n", where.file_name(),
             where.line(), claim);
  std::abort();
}

}  // namespace sidekey
