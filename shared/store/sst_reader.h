// RocksDB SST files, read and written through a Store.
#pragma once

#include <memory>
#include <string_view>

#include "shared/model/catalog.h"
#include "shared/store/store.h"

namespace sidekey {

enum class SstLayout : uint8_t {
  entries,  // Many small entries share a block.
  pages,    // Each entry has a block, so that reading one column touches no other.
};

// Before compression. Reading any entry takes its whole block.
constexpr size_t entry_block_bytes = size_t{16} << 10;

class SstWriter {
 public:
  SstWriter(FileSink& store, const std::string& name, SstLayout layout);
  ~SstWriter();

  // REQUIRES: keys ascend.
  void add(std::string_view key, std::string_view value);
  // Makes the file durable. REQUIRES: at least one entry.
  DataFile finish();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// A cursor over one file. A damaged block throws, naming the file; it never reads as the end.
class SstReader {
 public:
  SstReader(std::unique_ptr<ReadableFile> file, const std::string& name);
  ~SstReader();

  // These return whether the cursor stands on an entry.
  bool seek(std::string_view key);
  bool next();

  // Valid until the cursor moves.
  [[nodiscard]] std::string_view key() const;
  [[nodiscard]] std::string_view value() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace sidekey
