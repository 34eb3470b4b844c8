#include "formats/input/file_shape.h"

#include "shared/base/text.h"

namespace sidekey {

std::string describe_line(std::string_view file, FileFormat format, uint64_t line) {
  // The end of a long path says the most.
  constexpr size_t shown_max = 76;
  const std::string shown = file.size() > shown_max
                                ? "..." + std::string(file.substr(file.size() - shown_max))
                                : std::string(file);
  const char* unit = format == FileFormat::json_array ? "element" : "line";
  const bool has_rows = format == FileFormat::columnar || format == FileFormat::table_part;
  return fmt::format("{} {} of {}", has_rows ? "row" : unit, line, quote(shown));
}

}  // namespace sidekey
