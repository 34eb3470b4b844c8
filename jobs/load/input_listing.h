// Finds the files of a folder that a load names.
#pragma once

#include "formats/input/input_file.h"

namespace sidekey {

// The file at `uri`, or the data files of that folder, named after `name`.
std::vector<InputFile> list_input(const std::string& name, const std::string& uri,
                                  Sources& sources);
// Refuses the file or folder at `uri` if a log in a folder above it says which rows count. `file`
// is it, or one of its files.
void require_outside_logs(const std::string& uri, const InputFile& file, Sources& sources);

}  // namespace sidekey
