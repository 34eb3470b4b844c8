#include "jobs/load/rejects.h"

#include "jobs/shuffle/shuffle.h"
#include "shared/store/data_file.h"

namespace sidekey {

RejectsFiles rejects_of(const Phase& phase) {
  RejectsFiles rejects{.files = files_of_stream(output_files(phase), rejects_stream)};
  require_few_rejects(total_bytes(rejects.files),
                      "; load without " SETTING("rejects") " to see the first");
  return rejects;
}

std::string read_rejects(const RejectsFiles& rejects, Store& store) {
  std::string all;
  for (const DataFile& file : rejects.files)
    read_checked(*open_data_file(store, file), file, [&](std::string_view lines) { all += lines; });
  return all;
}

}  // namespace sidekey
