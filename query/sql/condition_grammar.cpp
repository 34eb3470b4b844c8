#include "query/sql/condition_grammar.h"

#include <array>

namespace sidekey {

std::optional<Comparison> accept_comparison(Scanner& in) {
  // Longer spellings come first, so that `<=` is not read as `<`.
  constexpr std::array<std::pair<std::string_view, Comparison>, 7> operators{{
      {"<=", Comparison::at_most},
      {">=", Comparison::at_least},
      {"<>", Comparison::unequal},
      {"!=", Comparison::unequal},
      {"<", Comparison::less},
      {">", Comparison::greater},
      {"=", Comparison::equal},
  }};

  for (const auto& [spelling, comparison] : operators)
    if (in.accept(spelling)) return comparison;
  return std::nullopt;
}

}  // namespace sidekey
