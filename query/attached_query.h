#pragma once

#include "query/query_call.h"

namespace sidekey {

// Makes a page from an attached table. A file that has changed since the first page's listing fails
// it, with the file as the error's subject.
void answer_from_files(QueryCall& call, const Attachment& table);

// Reads every file's footer. A file that has none counts for nothing, since a query that did not
// need it has succeeded.
uint64_t count_stripes(FileCache& files, const Attachment& table);

}  // namespace sidekey
