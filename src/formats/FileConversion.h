#pragma once

#include "columns/Chunk.h"
#include "functions/scalar/Conversion.h"

namespace millrace {

/// checkedConverter(), except that a number with a fraction is refused as an integer, as it is in a text.
ColumnConverter fileConverter(const DataType& from, const DataType& to, const Settings& settings);

/// The columns of a chunk that a peer has sent or will take, each through checkedConverter() if its type differs.
Chunk convertChunk(const Chunk& chunk, const DataTypes& from, const DataTypes& to, const Settings& settings);

}  // namespace millrace
