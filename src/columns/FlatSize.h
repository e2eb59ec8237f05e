#pragma once

#include "columns/Chunk.h"

namespace millrace {

/// About what the rows would take up with no encoding. It looks at a few of them only.
size_t flatByteSize(const Column& column);
size_t flatByteSize(const Chunk& chunk);

/// A chunk's rows as slices of equal length, as few as keep each within about `mostBytes` once flat.
std::vector<Chunk> cutByFlatSize(const Chunk& chunk, size_t mostBytes);

}  // namespace millrace
