#include "tables/files/file_table.h"

#include <algorithm>

#include "shared/base/text.h"

namespace sidekey {

bool FileTable::is_chosen(const PartitionChoice& choice, const ListedFile& file) const {
  return choice.column.name.empty() ||
         std::ranges::binary_search(choice.values, partition_text(file, choice.column));
}

const Attachment& attachment_of(const Table& table) {
  if (!table.attached) fail(ErrorKind::corrupt, "table {} has no address", quote(table.name));
  return *table.attached;
}

}  // namespace sidekey
