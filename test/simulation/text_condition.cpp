#include "test/simulation/text_condition.h"

#include <utility>

namespace sidekey::sim {
namespace {

// An index of trigrams can serve no shorter fragment.
constexpr size_t fragment_letters_min = 3;

}  // namespace

std::string TextCondition::sql() const {
  switch (kind) {
    case Kind::at_least: return fmt::format("{} >= '{}'", column, text);
    case Kind::equal: return fmt::format("{} = '{}'", column, text);
    case Kind::missing: return fmt::format("{} IS NULL", column);
    case Kind::contains: return fmt::format("{} LIKE '%{}%'", column, text);
  }
  std::unreachable();
}

bool TextCondition::accepts(const std::string& cell) const {
  switch (kind) {
    case Kind::at_least: return cell >= text;
    case Kind::equal: return cell == text;
    case Kind::missing: return cell.empty();
    case Kind::contains: return cell.contains(text);
  }
  std::unreachable();
}

TextCondition random_text_condition(World& world, const std::string& column,
                                    const std::string& sample) {
  using enum TextCondition::Kind;
  if (sample.size() >= fragment_letters_min && world.chance(0.5)) {
    const size_t start = world.below(sample.size() - fragment_letters_min + 1);
    return {.column = column,
            .kind = contains,
            .text = sample.substr(start, fragment_letters_min + world.below(3))};
  }
  if (sample.empty() || world.chance(0.15)) return {.column = column, .kind = missing};
  return {.column = column, .kind = world.chance(0.65) ? equal : at_least, .text = sample};
}

std::string random_letters(World& world, size_t count) {
  std::string letters(count, ' ');
  for (char& letter : letters) letter = static_cast<char>('a' + world.below(26));
  return letters;
}

}  // namespace sidekey::sim
