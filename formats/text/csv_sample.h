// What the first rows of a delimited file say about where its header is.
#pragma once

#include <cstddef>
#include <string_view>

#include "formats/input/quoting.h"

namespace sidekey {

struct HeaderGuess {
  char delimiter = ',';
  bool found = false;  // Some whole row has a cell.
  // Where the header starts.
  size_t offset = 0;
  size_t lines_before = 0;
  size_t width = 0;
  std::string_view text;
  std::string_view title;  // The first line above it that has a cell.
  bool sure = true;        // The title cannot well be the header.
  bool has_numbers = false;
  bool fits = false;  // Most rows below are as wide.
  bool next_fits = false;
  size_t row_width = 0;  // Of the usual row, with its empty fields.
};

// `text` is as CsvSplitter takes it, and the guess points into it.
HeaderGuess guess_header(std::string_view text, bool ended, char delimiter, Quoting quoting,
                         bool may_have_title);

}  // namespace sidekey
