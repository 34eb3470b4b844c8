// Parquet files through Arrow alone, so that a test does not depend on sidekey's reader or writer.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace sidekey::test {

using Text = std::optional<std::string>;

struct TextColumn {
  std::string name;
  std::string type;  // As Arrow spells it. write_parquet ignores it.
  std::vector<Text> cells;
};

// Every column is marked as text, unchecked, which is how bytes that are not UTF-8 get into a
// table. Pages carry checksums. Returns `path`.
std::string write_parquet(const std::string& path, const std::vector<TextColumn>& columns);

std::vector<TextColumn> read_parquet(const std::string& path);

}  // namespace sidekey::test
