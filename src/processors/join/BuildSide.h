#pragma once

#include <deque>

#include "base/MemoryPressure.h"
#include "columns/Chunk.h"
#include "expression/FunctionRegistry.h"
#include "processors/join/JoinDescription.h"
#include "processors/join/JoinIndex.h"

namespace millrace {

/// The inequality of an ASOF join, as `left (<, <=, > or >=) right`.
struct AsofCondition {
    AsofCondition(const ExprPtr& condition, const Header& leftInput, const Header& rightInput);

    ExprPtr left;
    ExprPtr right;
    /// Whether the match is the greatest right value below the left one, rather than the least above it.
    bool looksBack = false;
    bool allowsEqual = false;
};

/// A join's right input, or a part of it, in memory and indexed. Threads that read the left one may share it.
class BuildSide {
public:
    BuildSide(JoinDescription description, const Header& left, Header right);

    const JoinDescription& description() const { return description_; }
    const Header& header() const { return header_; }
    const std::optional<AsofCondition>& asof() const { return asof_; }

    /// The most memory that build() needs, with the chunks, if these take up `heldBytes` and would `flatBytes`.
    size_t bytesToBuild(size_t rows, size_t flatBytes, size_t heldBytes) const;
    /// Takes the rows, once, and indexes them.
    void build(std::vector<Chunk> chunks, size_t threads, std::optional<MemoryGrant> grant = {});
    /// Tells the left input's scans which keys there are.
    void publishKeyFilters(const FunctionContext& context, size_t threads) const;

    size_t rows() const { return rows_; }
    /// Flat.
    const Columns& columns() const { return columns_; }
    /// One for each of the description's lookupKeys().
    const std::deque<JoinIndex>& indexes() const { return indexes_; }
    /// Each row's group in any index but the last.
    Rows groupsOfRows(size_t index) const { return groupsOfRows_[index]; }
    /// For ASOF: the right side of the inequality at each position of the index, through orderedWords().
    const UInt64* asofValues() const { return asofValues_.data(); }

    /// For the joins that care which right rows have had a match. use() returns whether it is the first. Thread-safe.
    bool use(UInt32 row) {
        return !isUsed(row) && std::atomic_ref(used_[row]).exchange(1, std::memory_order_relaxed) == 0;
    }
    bool isUsed(UInt32 row) { return std::atomic_ref(used_[row]).load(std::memory_order_relaxed) != 0; }
    /// The unused ones among the next `count` rows that nobody has asked about; nothing after the last. Thread-safe.
    std::optional<PodVector<UInt32>> takeUnusedRows(size_t count);

private:
    Columns columnsOf(const JoinKeys& keys) const;
    ColumnPtr dropRowsWithNoAsofValue();
    void takeAsofValues(size_t threads);

    JoinDescription description_;
    Header header_;
    std::optional<AsofCondition> asof_;

    std::optional<MemoryGrant> grant_;
    size_t rows_ = 0;
    Columns columns_;
    std::deque<JoinIndex> indexes_;
    std::vector<PodVector<UInt32>> groupsOfRows_;
    PodVector<UInt64> asofValues_;
    PodVector<UInt8> used_;
    std::atomic<size_t> nextUnused_ = 0;
};

}  // namespace millrace
