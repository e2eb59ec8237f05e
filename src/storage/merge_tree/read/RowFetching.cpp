#include "storage/merge_tree/read/RowFetching.h"

#include "columns/ColumnOperations.h"
#include "processors/sort/SortPermutation.h"
#include "storage/merge_tree/Splicing.h"
#include "storage/merge_tree/read/PartScan.h"

namespace millrace {

FetchPlan::FetchPlan(const Parts& parts, std::span<const UInt64> addresses) {
    PodVector<UInt32> order;
    if (std::ranges::adjacent_find(addresses, std::greater_equal<>()) != addresses.end()) {
        const Field address{.type = TypeId::UInt64};
        order = sortPermutation({address}, {Column::fixed(PodVector<UInt64>(addresses))}, addresses.size(),
                                {{.column = address}});
        places_.resize(addresses.size());
    }
    rows_.reserve(addresses.size());
    // The addresses that the current piece's block covers.
    UInt64 blockBegin = 0;
    UInt64 blockEnd = 0;
    for (size_t i = 0; i < addresses.size(); ++i) {
        const UInt64 address = addresses[order.empty() ? i : order[i]];
        const bool startsPiece = address >= blockEnd;
        if (startsPiece) {
            const size_t part = address >> kAddressRowBits;
            const size_t blockRows = parts[part]->summary().blockRows;
            blockBegin = address / blockRows * blockRows;
            blockEnd = blockBegin + blockRows;
            pieces_.push_back({.source = {.part = part, .block = (address - (part << kAddressRowBits)) / blockRows}});
        }
        if (startsPiece || rows_.back() != address - blockBegin) rows_.push_back(address - blockBegin);
        pieces_.back().end = rows_.size();
        if (!order.empty()) places_[order[i]] = rows_.size() - 1;
    }
}

std::optional<FetchPlan::SourceBlock> FetchPlan::wholeBlock(const Parts& parts) const {
    const SourceBlock& first = pieces_.front().source;
    if (pieces_.size() != 1 || !places_.empty()) return std::nullopt;
    return rows_.size() == parts[first.part]->summary().blockRows ? std::optional(first) : std::nullopt;
}

ColumnPtr ColumnFetcher::fetch(const FetchPlan& plan) {
    Columns pieces;
    size_t begin = 0;
    for (const FetchPlan::Piece& piece : plan.pieces_) {
        const auto [part, block] = piece.source;
        Held& held = held_[part];
        if (!held.block || held.index != block) {
            const PartColumn& column = parts_[part]->column(column_);
            held = {.index = block, .block = usesCache_ ? column.block(block) : column.blockOnce(block)};
        }
        const ColumnPtr rows = held.block->decode(RowSelection::of(Rows(plan.rows_).subspan(begin, piece.end - begin)));
        // A few rows must not keep a whole block's strings in memory.
        const bool isFew = !rows->isFlat() && rows->size() < rows->dictionary()->size() / 4;
        pieces.push_back(isFew ? flatten(rows) : rows);
        begin = piece.end;
    }
    const ColumnPtr all = splice(pieces);
    return plan.places_.empty() ? all : select({all}, plan.places_).front();
}

}  // namespace millrace
