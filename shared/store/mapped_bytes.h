#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace sidekey {

// Copies the bytes to a nameless file in `directory` and maps that, so that the system may page
// them out. The file goes with the last pointer. An empty `directory` is the system's
// temporary one. REQUIRES: some bytes.
std::shared_ptr<const char> map_copy(std::string_view bytes,
                                     const std::filesystem::path& directory);

}  // namespace sidekey
