// Sizes past which input is refused. docs/limits.md lists them for users.
#pragma once

#include <cstddef>

namespace sidekey {

constexpr size_t kibibyte = 1024;
constexpr size_t mebibyte = 1024 * kibibyte;

constexpr size_t name_bytes_max = 1024;
constexpr size_t row_key_bytes_max = 4 * kibibyte;
constexpr size_t index_key_bytes_max = 8 * kibibyte;  // The indexed columns, without the row key.
constexpr size_t row_bytes_max = 32 * mebibyte;
// Puts can add up to a larger row than one load or write may bring.
constexpr size_t read_row_bytes_max = 3 * row_bytes_max;
constexpr size_t write_bytes_max = 32 * mebibyte;
constexpr size_t families_max = 60;  // Each has a bit in a row's marks.
constexpr size_t ttl_seconds_max = 0x7FFFFFFF;
constexpr size_t columns_max = 250'000;
constexpr size_t indexes_per_job_max = 64;
constexpr size_t split_keys_max = 10'000;
constexpr size_t key_columns_max = 32;
constexpr size_t shards_max = 1024;
constexpr size_t table_index_columns_max = 2000;
constexpr size_t attached_files_max = 200'000;
// Of one file of an Iceberg or Delta table's metadata, before and after it is decompressed.
constexpr size_t metadata_bytes_max = 256 * mebibyte;
constexpr size_t predicate_depth_max = 200;

}  // namespace sidekey
