#include "storage/merge_tree/write/Batch.h"

#include "columns/ColumnOperations.h"
#include "processors/sort/SortColumns.h"
#include "storage/merge_tree/Splicing.h"

namespace millrace {

void Batch::add(Columns columns, size_t count, size_t flat, size_t held) {
    if (count == 0) return;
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

bool Batch::sortByMovingChunks(const SortDescription& order) {
    if (order.empty()) return true;
    /// The keys of a chunk's first and last rows.
    struct Ends {
        SortColumns keys;
        size_t chunk;
    };
    std::vector<Ends> ends;
    for (const Columns& chunk : chunks) {
        const Columns keys(chunk.end() - std::ssize(order), chunk.end());
        const auto count = static_cast<UInt32>(keys.front()->size());
        if (!SortColumns(order, keys, count).isSorted()) return false;
        ends.push_back({.keys = {order, take(keys, std::array{0U, count - 1}), 2}, .chunk = ends.size()});
    }
    std::ranges::stable_sort(ends, [](const Ends& a, const Ends& b) { return a.keys.compare(0, b.keys, 0) < 0; });
    const auto overlap = [](const Ends& before, const Ends& after) {
        const int comparison = before.keys.compare(1, after.keys, 0);
        return comparison > 0 || (comparison == 0 && before.chunk > after.chunk);
    };
    if (std::ranges::adjacent_find(ends, overlap) != ends.end()) return false;

    Batch moved{.flatBytes = flatBytes, .heldBytes = heldBytes};
    for (const Ends& next : ends) moved.add(chunks[next.chunk], chunks[next.chunk].back()->size(), 0, 0);
    *this = std::move(moved);
    return true;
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
