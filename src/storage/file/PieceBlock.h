#pragma once

#include "expression/ScanFilter.h"
#include "formats/FormatReader.h"

namespace millrace {

/// The values that an object gives the columns which it does not hold, under the numbering of the scan's columns.
using ObjectValues = std::shared_ptr<const std::vector<Value>>;

/// A piece of a file as a filter sees it, under the numbering of the scan's columns. Its rows are those of the current
/// batch.
class PieceBlock final : public LazyBlock {
public:
    /// `places` gives each column's number in the piece, or nothing for a virtual one. It and `columns` outlive this.
    PieceBlock(std::unique_ptr<InputPiece> piece, const Header& columns, std::span<const std::optional<size_t>> places,
               ObjectValues values)
        : piece_(std::move(piece)), columns_(columns), places_(places), values_(std::move(values)) {}

    /// Returns its rows, which are 0 at the end.
    size_t nextBatch(size_t limit) { return rows_ = piece_->nextBatch(limit); }
    ValueRange batchRange(size_t column);
    /// Whether a column that has given its entries has stopped using them, as when a writer's dictionary filled up.
    /// The filter must then enter the block again, which gives no more entries.
    bool outgrewEntries();

    ValueRange range(size_t column) override;
    ColumnPtr load(size_t column, const RowSelection& rows) override;
    ColumnPtr entries(size_t column, const RowSelection& rows) override;
    void selectByEntry(size_t column, Flags flags, const RowSelection& rows, PodVector<UInt32>& selected) override;

private:
    const Value& virtualValue(size_t column) const { return (*values_)[column]; }

    std::unique_ptr<InputPiece> piece_;
    const Header& columns_;
    std::span<const std::optional<size_t>> places_;
    ObjectValues values_;
    size_t rows_ = 0;
    /// The entries that each column has given.
    std::map<size_t, ColumnPtr> dictionaries_;
    bool outgrown_ = false;
};

}  // namespace millrace
