#include "jobs/load/bad_rows.h"

#include "jobs/sort/shuffle.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"
#include "shared/store/data_file.h"

namespace sidekey {
namespace {

// They reach the client as the job's output, which the log holds.
constexpr size_t rejects_bytes_max = 16 * mebibyte;

void require_few(size_t bytes, std::string_view example) {
  if (bytes > rejects_bytes_max)
    refuse("the rejected rows take more than {}{}", format_bytes(rejects_bytes_max), example);
}

}  // namespace

BadRow bad_cell(std::string_view column, std::string_view text, std::string_view problem) {
  return {fmt::format("column {} holds {}, {}", quote(column), quote(text), problem), column, text};
}

void refuse_row(const FileTask& file, uint64_t line, const BadRow& bad) {
  refuse("{}: {}. With --rejects FILE, such rows go there and the others load",
         describe_line(file.input.name, file.format, line), bad.problem);
}

void BadRows::add(uint64_t line, std::string_view text, const BadRow& bad) {
  if (!file_.request.keeps_rejects) refuse_row(file_, line, bad);
  const std::string example = fmt::format(
      "; the last was {}: {}", describe_line(file_.input.name, file_.format, line), bad.problem);
  require_few(lines_.size() + text.size() + bad.value.size(), example);
  const auto or_null = [](std::string_view each) {
    return each.empty() ? "null" : json_string(each);
  };
  lines_ += fmt::format(R"({{"file":{},"line":{},"column":{},"value":{},"problem":{},"text":{}}})",
                        json_string(file_.input.name), line, or_null(bad.column),
                        or_null(bad.value), json_string(bad.problem), or_null(text));
  lines_ += '\n';
  ++count_;
}

void BadRows::finish(std::vector<DataFile>& files) const {
  if (count_ == 0) return;
  DataFileWriter file(file_.context.store(), file_.context.new_file_name("rejects"),
                      Durability::synced);
  file.append(lines_);
  files.push_back(file.finish());
  files.back().stream = rejects_stream;
  files.back().rows = count_;
}

RejectsFiles rejects_of(const Phase& phase) {
  RejectsFiles rejects{.files = files_of_stream(output_files(phase), rejects_stream)};
  require_few(total_bytes(rejects.files), "; load without --rejects to see the first");
  return rejects;
}

std::string read_rejects(const RejectsFiles& rejects, Store& store) {
  std::string all;
  for (const DataFile& file : rejects.files)
    read_checked(*open_data_file(store, file), file, [&](std::string_view lines) { all += lines; });
  return all;
}

}  // namespace sidekey
