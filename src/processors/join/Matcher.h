#pragma once

#include "expression/Evaluator.h"
#include "processors/join/BuildSide.h"

namespace millrace {

/// Rows of a left chunk, in ascending order, each with a row of the build side or with kNoRow.
struct RowPairs {
    size_t size() const { return left.size(); }

    PodVector<UInt32> left;
    PodVector<UInt32> right;
    /// Some right row may be kNoRow.
    bool hasGaps = false;
};

/// Works out which pairs of rows a join gives for each chunk of one left stream, a bounded number at a time.
class Matcher {
public:
    Matcher(BuildSide& build, const Header& left, size_t mostPairs);

    /// If the build side is only a batch of the right rows, `matched` has a flag for each left row, which is set once
    /// any batch has matched it. It must last until the chunk is done.
    void start(const Chunk& chunk, std::span<UInt8> matched = {}, bool isLastBatch = true);
    bool isDone() const { return nextRow_ == rows_; }
    /// May be empty before the end. Valid until the next call.
    const RowPairs& next();

private:
    /// The way into one of the build side's indexes.
    struct Lookup {
        const GroupLists& lists;
        JoinIndex::Finder finder;
        std::vector<size_t> keyPositions;
        /// Of each row of the chunk.
        PodVector<UInt32> groups;
    };

    // Each of these takes the next pairs that the keys allow.
    void pairUnique();
    void pairGroups();
    void pairNearest();
    void pairAlternatives();

    /// Passes over the rest of a row that needs no further match.
    void skipMatchedRow();
    bool isFoundEarlier(UInt32 leftRow, UInt32 rightRow, size_t lookup) const;
    void applyCondition();
    void applyStrictness();
    void noteMatches();
    void addUnmatched(size_t firstRow);
    void keepPairs(auto keeps);

    BuildSide& build_;
    size_t mostPairs_;
    /// A left row needs no more than its first match.
    bool firstMatchOnly_;
    /// A right row needs no more than its first match.
    bool usesRightOnce_;
    bool givesUnmatchedLeft_;

    std::deque<Lookup> lookups_;
    std::vector<size_t> conditionLeft_;
    std::vector<size_t> conditionRight_;
    std::optional<Evaluator> condition_;
    std::optional<Evaluator> asofValue_;

    Columns columns_;
    std::span<UInt8> matched_;
    bool isLastBatch_ = true;
    size_t rows_ = 0;
    /// Where to go on: at a left row, one of its groups, and a row within that.
    size_t nextRow_ = 0;
    size_t nextLookup_ = 0;
    size_t triedInGroup_ = 0;
    /// The last left row that had a match, which may have been in an earlier batch of pairs.
    UInt32 lastMatched_ = 0;
    RowPairs pairs_;
};

}  // namespace millrace
