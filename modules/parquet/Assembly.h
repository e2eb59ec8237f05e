#pragma once

#include "LeafReader.h"

namespace millrace::pq {

/// Undoes shredding: builds a column from the levels and values of each of its leaves. Fails unless they all describe
/// the same `rows` rows.
ColumnPtr assemble(const Node& column, std::span<const LeafBatch> leaves, size_t rows);

}  // namespace millrace::pq
