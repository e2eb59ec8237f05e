#include "storage/file/PieceBlock.h"

#include "columns/ColumnOperations.h"
#include "formats/ColumnMatching.h"

namespace millrace {

ValueRange PieceBlock::range(size_t column) {
    return places_[column] ? piece_->range(*places_[column]) : ValueRange::point(virtualValue(column));
}

ValueRange PieceBlock::batchRange(size_t column) {
    return places_[column] ? piece_->batchRange(*places_[column]) : range(column);
}

ColumnPtr PieceBlock::load(size_t column, const RowSelection& rows) {
    if (!places_[column]) return constantColumn(columns_[column].type, virtualValue(column), rows.count);
    ColumnPtr batch =
        flaggedName(columns_[column]) ? piece_->omissions(*places_[column]) : piece_->column(*places_[column]);
    if (rows.count == rows_) return batch;
    return rows.isRange() ? slice(batch, rows.begin, rows.count) : take(batch, rows.listed());
}

ColumnPtr PieceBlock::entries(size_t column, const RowSelection& rows) {
    // A dictionary serves the whole piece, so it is worth testing unless few rows are left.
    if (!places_[column] || rows.count * 4 < rows_) return nullptr;
    const ColumnPtr batch = piece_->column(*places_[column]);
    if (!batch->isCoded() || outgrown_) return nullptr;
    return dictionaries_[column] = batch->dictionary();
}

bool PieceBlock::outgrewEntries() {
    const auto isOutgrown = [&](const auto& given) {
        const ColumnPtr batch = piece_->column(*places_[given.first]);
        return !batch->isCoded() || batch->dictionary() != given.second;
    };
    if (std::ranges::none_of(dictionaries_, isOutgrown)) return false;
    dictionaries_.clear();
    return outgrown_ = true;
}

void PieceBlock::selectByEntry(size_t column, Flags flags, const RowSelection& rows, PodVector<UInt32>& selected) {
    const ColumnPtr batch = piece_->column(*places_[column]);
    const UInt32* codes = batch->codes().data();
    PodVector<UInt8> passes(rows.count);
    UInt8* out = passes.data();
    if (rows.isRange()) {
        for (const UInt32 code : std::span(codes + rows.begin, rows.count)) *out++ = flags[code];
    } else {
        for (const UInt32 row : rows.listed()) *out++ = flags[codes[row]];
    }
    appendFlagged(passes, rows, selected);
}

}  // namespace millrace
