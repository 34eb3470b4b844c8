#include "jobs/load/file_shape.h"

#include "shared/base/text.h"

namespace sidekey {

FileTask::FileTask(const LoadSpec& load, const FoundFile& found, TaskContext& task_context)
    : spec(load),
      request(load.request),
      input(load.request.files.at(found.operand)),
      format(found.format),
      layout(found.layout),
      context(task_context) {
  input.name = found.name;
  input.uri = found.uri;
  input.bytes = found.bytes;
  input.identity = found.identity;
}

std::string describe_line(std::string_view file, FileFormat format, uint64_t line) {
  // The end of a long path says the most.
  constexpr size_t shown_max = 76;
  const std::string shown = file.size() > shown_max
                                ? "..." + std::string(file.substr(file.size() - shown_max))
                                : std::string(file);
  const char* unit = format == FileFormat::json_array ? "element" : "line";
  return fmt::format("{} {} of {}", format == FileFormat::columnar ? "row" : unit, line,
                     quote(shown));
}

}  // namespace sidekey
