#include "jobs/load/source.h"

#include "jobs/load/columnar_source.h"
#include "jobs/load/csv_source.h"
#include "jobs/load/input_file.h"
#include "shared/base/text.h"

namespace sidekey {

FileFormat format_of(const InputFile& file) {
  for (const char* ending : {".parquet", ".parq", ".pq", ".orc"})
    if (has_ending(file, ending)) return FileFormat::columnar;
  for (const char* ending : {".json", ".jsonl", ".ndjson", ".xlsx", ".xls", ".zip"})
    if (has_ending(file, ending))
      refuse("cannot load {}: sidekey reads CSV, TSV, Parquet and ORC, and no {} files",
             quote(file.name), ending);
  return FileFormat::csv;
}

std::unique_ptr<Source> open_source(const LoadRequest& request, const InputFile& file,
                                    TaskContext& context) {
  return format_of(file) == FileFormat::columnar ? open_columnar_source(request, file, context)
                                                 : open_csv(request, file, context);
}

std::string describe_row(const InputFile& file, uint64_t row) {
  return fmt::format("row {} of {}",
                     row + (format_of(file) == FileFormat::csv && !file.headerless ? 2 : 1),
                     quote(file.name));
}

void refuse_cell(const InputFile& file, uint64_t row, std::string_view column,
                 std::string_view text, Type type) {
  refuse("{}: column {} holds {}, which is no {}", describe_row(file, row), quote(column),
         quote(text), type_name(type));
}

}  // namespace sidekey
