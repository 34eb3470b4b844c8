// A page is one Column as stored. docs/formats.md has the layout.
#pragma once

#include <string>
#include <string_view>

#include "shared/model/batch.h"

namespace sidekey {

void encode_page(const Column& column, std::string& page);
// Throws ErrorKind::corrupt rather than return a column that points outside itself.
void decode_page(std::string_view page, Column& column);

}  // namespace sidekey
