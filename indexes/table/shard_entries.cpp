#include "indexes/table/shard_entries.h"

#include "indexes/table/shard_files.h"
#include "indexes/table/shards.h"
#include "shared/model/schema.h"

namespace sidekey {

void for_each_shard_entry(FileCache& files, const IndexDef& index,
                          const std::vector<DataFile>& stored, const KeyRange& range,
                          const std::function<void(const Entry&)>& visit) {
  const Selection all{.columns = index.layout.columns};
  const std::vector row_key{row_key_column};
  EntryEncoder encoder(index, all, row_key);
  for (const DataFile& file : stored) {
    read_shard_file(files, index, file, all, {}, 0, [&](const Batch& batch, Rows rows) {
      for (const Entry& entry : encoder.encode(batch, rows)) {
        if (shard_of_key(entry.key) != shard_of_key(file.first_key))
          fail_damaged(file.name, "it holds a row of another shard");
        if (range.ends_before(entry.key)) return false;
        if (entry.key >= range.start) visit(entry);
      }
      return true;
    });
  }
}

}  // namespace sidekey
