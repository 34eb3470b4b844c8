// What an index's key holds for one column.
#pragma once

#include "shared/model/catalog.h"

namespace sidekey {

// Each column of a global key starts with one of these.
constexpr char missing_mark = 0;
constexpr char present_mark = 1;

constexpr bool can_be_indexed_as(Type column, Type declared) {
  return declared == column || (is_text(declared) && is_text(column)) ||
         (is_numeric(declared) && (is_text(column) || is_numeric(column)));
}

// Whether the key holds the number that a STRING spells, as for [q->INTEGER]. A typed column
// always keeps its own encoding; a declared type then only limits what fits.
constexpr bool is_parsed(const KeyColumn& key) {
  return is_text(key.column.type) && is_numeric(key.declared);
}

constexpr Type key_type(const KeyColumn& key) {
  return is_parsed(key) ? key.declared : key.column.type;
}

// A key forgets `007`'s zeros and -0.0's sign, so such a cell is stored in the value as well.
constexpr bool restores_cell(const KeyColumn& key) {
  return !is_parsed(key) && !is_floating(key.column.type);
}

}  // namespace sidekey
