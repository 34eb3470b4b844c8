// libFuzzer's entry points. The first argument names the target, as in `--sql`, and the second is
// its corpus, to which the seeds are added.
#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <random>

#include "shared/base/error.h"
#include "test/fuzz/target.h"

namespace {

const sidekey::fuzz::Target* chosen = nullptr;

// Between two random places where a word starts or ends.
std::string_view random_words(std::string_view text, std::minstd_rand& random) {
  const auto in_word = [&](size_t at) { return std::isalnum(static_cast<uint8_t>(text[at])) != 0; };
  const auto edge_from = [&](size_t at) {
    while (at > 0 && at < text.size() && in_word(at - 1) && in_word(at)) ++at;
    return std::min(at, text.size());
  };
  const size_t start = edge_from(random() % (text.size() + 1));
  return text.substr(start, edge_from(start + (random() % (2U << (random() % 6)))) - start);
}

}  // namespace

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

// Puts words of one input in place of another's, which a grammar takes far more often than bytes.
extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                            const uint8_t* second, size_t second_size, uint8_t* out,
                                            size_t out_size, unsigned seed) {
  std::minstd_rand random(seed);
  std::string text(reinterpret_cast<const char*>(first), first_size);
  const std::string_view old = random_words(text, random);
  text.replace(old.begin() - text.data(), old.size(),
               random_words({reinterpret_cast<const char*>(second), second_size}, random));
  return text.copy(reinterpret_cast<char*>(out), out_size);
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
