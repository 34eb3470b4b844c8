#include "formats/input/bad_rows.h"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "shared/base/error.h"
#include "shared/base/text.h"
#include "shared/model/limits.h"
#include "shared/store/data_file.h"

namespace sidekey {
namespace {

// They reach the client as the job's output, which the log holds.
constexpr size_t rejects_bytes_max = 16 * mebibyte;

}  // namespace

void require_few_rejects(size_t bytes, std::string_view advice) {
  if (bytes > rejects_bytes_max)
    refuse("the rejected rows take more than {}{}", format_bytes(rejects_bytes_max), advice);
}

BadRow bad_cell(std::string_view column, std::string_view text, std::string_view problem) {
  return {fmt::format("column {} holds {}, {}", quote(column), quote(text), problem), column, text};
}

void refuse_row(const FileTask& file, uint64_t line, const BadRow& bad) {
  refuse("{}: {}. With " SETTING("rejects") " FILE, such rows go there and the others load",
         describe_line(file.input.name, file.format, line), bad.problem);
}

void BadRows::add(uint64_t line, std::string_view text, const BadRow& bad) {
  if (!file_.options.keeps_rejects) refuse_row(file_, line, bad);
  const std::string example = fmt::format(
      "; the last was {}: {}", describe_line(file_.input.name, file_.format, line), bad.problem);
  require_few_rejects(lines_.size() + text.size() + bad.value.size(), example);
  const auto or_null = [](std::string_view each) {
    return each.empty() ? boost::json::value() : boost::json::value(json_text(each));
  };
  lines_ += boost::json::serialize(boost::json::object{{"file", json_text(file_.input.name)},
                                                       {"line", line},
                                                       {"column", or_null(bad.column)},
                                                       {"value", or_null(bad.value)},
                                                       {"problem", json_text(bad.problem)},
                                                       {"text", or_null(text)}});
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

}  // namespace sidekey
