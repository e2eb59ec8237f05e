#pragma once

#include "columns/Column.h"

namespace millrace {

// Bitmaps as Arrow and Parquet have them: the first row is the lowest bit. `inverted` turns NULL flags into validity.

Buffer packBits(Flags flags, bool inverted);
PodVector<UInt8> unpackBits(const void* bits, size_t begin, size_t count, bool inverted);

}  // namespace millrace
