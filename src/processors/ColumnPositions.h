#pragma once

#include "columns/Chunk.h"
#include "columns/Header.h"

namespace millrace {

/// Where each of some columns is in a header that has them all.
std::vector<size_t> columnPositions(const Header& header, const Header& wanted);
std::vector<size_t> positionsFrom(size_t first, size_t count);
Columns columnsAt(const Columns& columns, std::span<const size_t> positions);

/// Narrows a chunk to some of its rows, given in ascending order.
void keepRows(Chunk& chunk, Rows rows);

}  // namespace millrace
