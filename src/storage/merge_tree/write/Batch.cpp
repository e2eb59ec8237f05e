#include "storage/merge_tree/write/Batch.h"

#include "columns/ColumnOperations.h"
#include "storage/merge_tree/Splicing.h"

namespace millrace {

void Batch::add(Columns columns, size_t count, size_t flat, size_t held) {
    chunks.push_back(std::move(columns));
    starts.push_back(rows);
    rows += count;
    flatBytes += flat;
    heldBytes += held;
}

void Batch::add(Batch later) {
    chunks.append_range(later.chunks | std::views::as_rvalue);
    for (const size_t start : later.starts) starts.push_back(rows + start);
    rows += later.rows;
    flatBytes += later.flatBytes;
    heldBytes += later.heldBytes;
}

Batch::Stretch Batch::stretchFrom(size_t row) const {
    const auto next = std::ranges::upper_bound(starts, row);
    const size_t chunk = next - starts.begin() - 1;
    return {.chunk = chunk, .begin = row - starts[chunk], .rows = (next == starts.end() ? rows : *next) - row};
}

ColumnPtr Batch::read(size_t position, std::span<const Stretch> stretches) const {
    Columns pieces;
    for (const Stretch& stretch : stretches)
        pieces.push_back(slice(chunks[stretch.chunk][position], stretch.begin, stretch.rows));
    return splice(pieces);
}

Columns Batch::takeColumn(size_t position) {
    Columns pieces;
    for (Columns& chunk : chunks) pieces.push_back(std::move(chunk[position]));
    return pieces;
}

}  // namespace millrace
