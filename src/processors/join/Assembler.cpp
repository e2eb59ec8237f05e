#include "processors/join/Assembler.h"

#include <unordered_map>

#include "columns/ColumnOperations.h"
#include "processors/ColumnPositions.h"

namespace millrace {

Columns defaultsOf(const Header& header, size_t rows) {
    Columns columns;
    for (const Field& field : header) columns.push_back(defaultColumn(field.type, rows));
    return columns;
}

Assembler::Assembler(const Header& left, const Header& right, Header output) : output_(std::move(output)) {
    // Positions among the columns of both sides, those of the left first.
    std::unordered_map<ColumnId, size_t> positions;
    size_t next = 0;
    for (const Header* side : {&left, &right}) {
        for (const Field& field : *side) positions.try_emplace(field.id, next++);
    }
    for (size_t i = 0; i < output_.size(); ++i) {
        const auto found = positions.find(output_[i].id);
        if (found == positions.end()) {
            mark_ = i;
        } else if (found->second < left.size()) {
            left_.add(found->second, i);
        } else {
            right_.add(found->second - left.size(), i);
        }
    }
}

Chunk Assembler::ofPairs(const Chunk& left, const Columns& right, const RowPairs& pairs) const {
    if (pairs.size() == 0) return {};
    Columns columns(output_.size());
    const bool isEachRowOnce =
        pairs.size() == left.rows() && std::ranges::adjacent_find(pairs.left) == pairs.left.end();
    Columns fromLeft = columnsAt(left.columns(), left_.from);
    left_.place(isEachRowOnce ? std::move(fromLeft) : select(std::move(fromLeft), pairs.left), columns);
    if (pairs.hasGaps) {
        for (size_t i = 0; i < right_.to.size(); ++i) {
            columns[right_.to[i]] = takeOrDefault(right[right_.from[i]], pairs.right, output_[right_.to[i]].type);
        }
    } else {
        right_.place(select(columnsAt(right, right_.from), pairs.right), columns);
    }
    if (mark_) {
        PodVector<UInt8> marks(pairs.size());
        std::ranges::transform(pairs.right, marks.begin(), [](UInt32 row) { return row != kNoRow; });
        columns[*mark_] = Column::fixed(std::move(marks));
    }
    return {std::move(columns), pairs.size()};
}

Chunk Assembler::ofTotals(const Chunk& left, const Chunk& right) const {
    Columns columns = defaultsOf(output_, 1);
    if (left.rows() != 0) left_.place(slice(columnsAt(left.columns(), left_.from), 0, 1), columns);
    if (right.rows() != 0) right_.place(slice(columnsAt(right.columns(), right_.from), 0, 1), columns);
    return {std::move(columns), 1};
}

Chunk Assembler::ofRightOnly(const Columns& right, Rows rows) const {
    Columns columns = defaultsOf(output_, rows.size());
    right_.place(select(columnsAt(right, right_.from), rows), columns);
    return {std::move(columns), rows.size()};
}

}  // namespace millrace
