// A Parquet file's columns as trees of structs, lists and maps, with what each leaf means.
#pragma once

#include <vector>

#include "formats/columnar/columnar_file.h"
#include "formats/columnar/meaning.h"

namespace parquet {
class FileMetaData;
}

namespace sidekey {

struct ParquetNode {
  Nesting kind = Nesting::none;
  std::string name;
  int32_t id = no_field_id;
  // A struct's fields, a list's element, or a map's key and value.
  std::vector<ParquetNode> children;
  // The file's columns that lie below it.
  int first_leaf = 0;
  int leaf_end = 0;
  // Parquet's levels: the definition from which it is not null, and for a list or map, the
  // repetition that starts its next element. The definition after its own gives it a first.
  int16_t defined = 0;
  int16_t repeated = 0;
  int16_t lists_around = 0;  // Any higher repetition goes on with the same value of it.
  Meaning meaning;           // Of the others, only `foreign` counts.

  // The first foreign type in it, if there is one.
  [[nodiscard]] std::string foreign() const;
};

// The root is a record. It goes by Parquet's own types alone.
ParquetNode read_parquet_schema(const parquet::FileMetaData& footer);

}  // namespace sidekey
