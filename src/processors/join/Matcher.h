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
    bool isDone() const { return nextRow_ == groups_.size(); }
    /// May be empty before the end. Valid until the next call.
    const RowPairs& next();

private:
    void pairUnique();
    void pairGroups();
    void pairNearest();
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

    std::vector<size_t> keyPositions_;
    JoinIndex::Finder finder_;
    std::vector<size_t> conditionLeft_;
    std::vector<size_t> conditionRight_;
    std::optional<Evaluator> condition_;
    std::optional<Evaluator> asofValue_;

    Columns columns_;
    std::span<UInt8> matched_;
    bool isLastBatch_ = true;
    PodVector<UInt32> groups_;
    size_t nextRow_ = 0;
    /// How many rows of the next row's group have been tried.
    size_t triedInGroup_ = 0;
    /// The last left row that had a match, which may have been in an earlier batch of pairs.
    UInt32 lastMatched_ = 0;
    RowPairs pairs_;
};

}  // namespace millrace
