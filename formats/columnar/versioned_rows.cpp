#include "formats/columnar/versioned_rows.h"

#include <algorithm>
#include <array>

#include "shared/base/text.h"

namespace sidekey {

void refuse_format(const std::string& uri, std::string_view format, std::string_view mark,
                   std::string_view advice) {
  refuse(
      "{} holds files of {} table (see {}), and reading those directly would revive deleted rows; "
      "{}",
      printable(uri), format, quote(mark), advice);
}

void refuse_acid_file(const ColumnarFile& file) {
  constexpr std::array marks{"originalTransaction", "currentTransaction", "rowId"};
  if (std::ranges::all_of(marks, [&](const char* name) {
        return std::ranges::contains(file.fields(), name, &FileField::name);
      }))
    refuse_format(file.label().name, hive_acid, marks[0]);
}

}  // namespace sidekey
