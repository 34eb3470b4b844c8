#include "jobs/load/load_spec.h"

namespace sidekey {

FileTask file_task(const LoadSpec& spec, const FoundFile& found, TaskContext& context) {
  const LoadRequest& request = spec.request;
  InputFile input = request.files.at(found.operand);
  input.name = found.name;
  input.uri = found.uri;
  input.bytes = found.bytes;
  input.identity = found.identity;
  return {.options = {.null_texts = request.null_texts,
                      .delimiter = request.delimiter,
                      .columns = request.columns,
                      .binary = request.binary,
                      .encoding = request.encoding,
                      .first_line = request.first_line,
                      .empty_rows = request.empty_rows,
                      .totals = request.totals,
                      .keeps_rejects = request.keeps_rejects,
                      .ragged = request.ragged,
                      .quoting = request.quoting,
                      .has_key_columns =
                          !request.key.empty() || (spec.before && !spec.before->key.empty())},
          .input = std::move(input),
          .format = found.format,
          .layout = found.layout,
          .context = context};
}

}  // namespace sidekey
