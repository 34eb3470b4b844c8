#pragma once

#include <string_view>

namespace sidekey {

// UTF-8's, which Windows programs put at the start of text.
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace sidekey
