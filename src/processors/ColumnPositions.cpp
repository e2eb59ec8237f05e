#include "processors/ColumnPositions.h"

#include <numeric>
#include <unordered_map>

#include "columns/ColumnOperations.h"

namespace millrace {

std::vector<size_t> columnPositions(const Header& header, const Header& wanted) {
    // Indexing a header costs about as much as this many searches through it.
    constexpr size_t kMostSearches = 64;
    std::unordered_map<ColumnId, size_t> index;
    if (wanted.size() > kMostSearches) {
        for (size_t position = 0; position < header.size(); ++position)
            index.try_emplace(header[position].id, position);
    }
    std::vector<size_t> positions;
    positions.reserve(wanted.size());
    for (const Field& field : wanted) {
        const auto found = index.find(field.id);
        positions.push_back(found != index.end() ? found->second : positionOf(header, field.id));
    }
    return positions;
}

std::vector<size_t> positionsFrom(size_t first, size_t count) {
    std::vector<size_t> positions(count);
    std::ranges::iota(positions, first);
    return positions;
}

Columns columnsAt(const Columns& columns, std::span<const size_t> positions) {
    Columns chosen;
    chosen.reserve(positions.size());
    for (const size_t position : positions) chosen.push_back(columns[position]);
    return chosen;
}

void keepRows(Chunk& chunk, Rows rows) {
    if (rows.size() != chunk.rows()) chunk.setColumns(select(chunk.takeColumns(), rows), rows.size());
}

}  // namespace millrace
