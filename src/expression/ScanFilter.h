#pragma once

#include "expression/DynamicFilter.h"
#include "expression/RangeAnalysis.h"

namespace millrace {

/// Some rows of a block, ascending: `count` in a row from `begin`, or those that `positions` lists.
struct RowSelection {
    size_t begin = 0;
    size_t count = 0;
    const UInt32* positions = nullptr;

    static RowSelection range(size_t begin, size_t count) { return {.begin = begin, .count = count}; }
    /// `rows` is not empty, and outlives the selection. Rows with no gap become a range.
    static RowSelection of(Rows rows) {
        const bool gapless = rows.back() - rows.front() + 1 == rows.size();
        return {.begin = rows.front(), .count = rows.size(), .positions = gapless ? nullptr : rows.data()};
    }

    bool isRange() const { return positions == nullptr; }
    Rows listed() const { return {positions, count}; }
    /// One past the last row.
    size_t end() const { return isRange() ? begin + count : positions[count - 1] + size_t{1}; }
};

/// Appends those of the rows that are flagged. There is a flag for each.
void appendFlagged(Flags flags, const RowSelection& rows, PodVector<UInt32>& selected);

/// A block of a table or a file, whose columns cost something to load. Columns are numbered as in the filter's input.
class LazyBlock {
public:
    virtual ~LazyBlock() = default;

    virtual ValueRange range(size_t column) = 0;
    /// In any encoding. Rows may be asked for more than once.
    virtual ColumnPtr load(size_t column, const RowSelection& rows) = 0;

    /// If the column is stored as references to far fewer entries than it has rows, and testing those is less work
    /// than loading `rows`: the entries, flat and the same each time. Otherwise null.
    virtual ColumnPtr entries(size_t /*column*/, const RowSelection& /*rows*/) { return nullptr; }
    /// For a column that has entries: appends those of `rows` whose entry is flagged.
    virtual void selectByEntry(size_t /*column*/, Flags /*flags*/, const RowSelection& /*rows*/,
                               PodVector<UInt32>& /*selected*/) {}
};

/// Applies a scan's filters, loading as little as it can. It skips those that a block's ranges decide, runs the others
/// in the order that it measures to be cheapest, and gives up on dynamic ones that reject too little. One per stream.
class ScanFilter {
public:
    /// A filter raises no error for a row that those before it reject.
    ScanFilter(Header input, const Exprs& filters, const std::vector<DynamicFilterPtr>& dynamicFilters);
    ScanFilter(const ScanFilter&) = delete;
    ScanFilter& operator=(const ScanFilter&) = delete;
    ~ScanFilter();

    /// Starts on a block, and judges it by its ranges alone. With All, there is no need to call select().
    Verdict enter(LazyBlock& block);

    /// Appends the rows that pass, out of about a chunk's worth of the block last entered.
    void select(LazyBlock& block, size_t begin, size_t count, PodVector<UInt32>& selected) {
        select(block, RowSelection::range(begin, count), selected);
    }
    void select(LazyBlock& block, const RowSelection& rows, PodVector<UInt32>& selected);

private:
    class Condition;

    void run(std::span<Condition* const> order, LazyBlock& block, RowSelection rows, PodVector<UInt32>& selected);

    Header input_;
    UInt64 blockNumber_ = 0;
    /// As written, then the dynamic ones.
    std::vector<std::unique_ptr<Condition>> conditions_;
    /// Those that the block's ranges leave open.
    std::vector<Condition*> open_;
    bool mayReorder_ = true;
    PodVector<UInt32> survivors_;
    PodVector<UInt32> nextSurvivors_;
};

}  // namespace millrace
