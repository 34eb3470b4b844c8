// A table index's files: Parquet, each within one shard, with the row key as a last column.
#pragma once

#include "formats/columnar/parquet_writer.h"
#include "formats/columnar/stripe_scan.h"
#include "indexes/entries/entry_decoder.h"
#include "indexes/entries/entry_kind.h"
#include "shared/store/data_file.h"

namespace sidekey {

constexpr uint64_t table_index_group_rows = 32 * 1024;

// Takes entries of one shard, in order.
class ShardWriter final : public EntryFileWriter {
 public:
  // `index` must outlive it.
  ShardWriter(FileSink& store, const std::string& name, const IndexDef& index);

  void add(std::string_view key, std::string_view value) override;
  DataFile finish() override;

 private:
  void flush();

  DataFileWriter file_;
  Selection columns_;
  EntryDecoder decoder_;
  ParquetWriter parquet_;
  Batch batch_;
  size_t batch_bytes_ = 0;
  uint64_t rows_ = 0;
  std::string first_key_;
};

// Gives `visit` the file's rows from `first_row` on, less those that `hints` rule out. Returns the
// row after the last one given, if `visit` stopped it. REQUIRES: the index covers `wanted`.
std::optional<uint64_t> read_shard_file(FileCache& files, const IndexDef& index,
                                        const DataFile& file, const Selection& wanted,
                                        ScanHints hints, uint64_t first_row,
                                        const PlacedVisitor& visit);

// For each shard, whether it may hold a row for which the test holds.
std::vector<bool> shards_to_read(const IndexDef& index, const ValueTest& test);

}  // namespace sidekey
