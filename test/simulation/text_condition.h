#pragma once

#include "test/simulation/world.h"

namespace sidekey::sim {

// A condition on one column of text, as SQL for the product and as a function for a model.
struct TextCondition {
  enum class Kind : uint8_t { at_least, equal, missing, contains };

  std::string column = "cf:a";
  Kind kind = Kind::at_least;
  std::string text = "0";

  [[nodiscard]] std::string sql() const;
  // An empty text stands for a missing cell.
  [[nodiscard]] bool accepts(const std::string& cell) const;
};

// `sample` is a value that the column may hold, so that the condition is likely to match a row.
TextCondition random_text_condition(World& world, const std::string& column,
                                    const std::string& sample);
std::string random_letters(World& world, size_t count);

}  // namespace sidekey::sim
