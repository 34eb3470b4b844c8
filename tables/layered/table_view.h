#pragma once

#include <span>

#include "shared/model/catalog.h"

namespace sidekey {

// One version of a table, at one time. It points into what it was made from.
struct TableView {
  std::span<const Family> families;
  std::span<const Layer> layers;  // Oldest first.
  int64_t time_ms = 0;

  static TableView of(const Table& table, int64_t time_ms) {
    return {.families = table.schema.families, .layers = table.layers, .time_ms = time_ms};
  }

  // The layers up to `version`, and those after it.
  [[nodiscard]] TableView through(uint64_t version) const;
  [[nodiscard]] TableView after(uint64_t version) const;

  // A row counts once for each layer that has it.
  [[nodiscard]] uint64_t stored_rows() const;

  // Cells of `family` from this time or before have expired.
  [[nodiscard]] int64_t expired_through(std::string_view family) const;
  // The same for the family whose cells live shortest.
  [[nodiscard]] int64_t first_expired_through() const;
  // Whether a cell that was alive at `earlier_ms` may have expired by now.
  [[nodiscard]] bool may_have_expired_since(int64_t earlier_ms) const;
};

}  // namespace sidekey
