// ORC's types and batches as sidekey's.
#pragma once

#include "shared/table/column.h"

namespace sidekey {}  // namespace sidekey

namespace orc {
class Type;
struct ColumnVectorBatch;
}  // namespace orc

namespace sidekey {

// Nested values are STRING, and times have nanoseconds.
Type type_for(const orc::Type& type);

// Fills `column` with the batch's cells. `ours` is type_for(type), or a coarser TIMESTAMP.
void convert_batch(const orc::ColumnVectorBatch& batch, const orc::Type& type, Type ours,
                   Column& column);

}  // namespace sidekey
