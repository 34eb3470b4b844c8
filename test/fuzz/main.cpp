// libFuzzer's entry points. The first argument names the target, as in `--sql`, and the second is
// its corpus, to which the seeds are added.
#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "cli/shell/hbase_commands.h"
#include "shared/base/error.h"
#include "test/fuzz/target.h"

namespace {

const sidekey::fuzz::Target* chosen = nullptr;

}  // namespace

// The real list holds the commands' code too, which would bring in the whole client.
bool sidekey::is_hbase_command(std::string_view word) {
  return std::ranges::contains(std::array{"put", "get", "scan", "count", "list"}, word);
}

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's own.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const std::vector<std::string> words(*arguments, *arguments + *count);
  for (const auto* target : sidekey::fuzz::targets())
    if (words.size() > 2 && words[1] == fmt::format("--{}", target->name)) chosen = target;
  sidekey::invariant(chosen != nullptr, "the arguments start with --TARGET and a corpus");
  if (std::filesystem::is_directory(words[2]))
    for (int number = 0; const std::string& seed : chosen->seeds())
      std::ofstream(fmt::format("{}/seed-{}", words[2], ++number), std::ios::binary) << seed;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  sidekey::fuzz::refusal(*chosen, {reinterpret_cast<const char*>(bytes), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
