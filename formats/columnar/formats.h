// What open_columnar chooses from.
#pragma once

#include "formats/columnar/columnar_file.h"

namespace sidekey {

constexpr std::string_view parquet_mark = "PAR1";
constexpr std::string_view orc_mark = "ORC";

std::unique_ptr<ColumnarFile> open_parquet(std::unique_ptr<ReadableFile> file,
                                           const FileLabel& label, const FooterCache& cache);
std::unique_ptr<ColumnarFile> open_orc(std::unique_ptr<ReadableFile> file, const FileLabel& label);

}  // namespace sidekey
