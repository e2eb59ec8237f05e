#include "processors/join/Matcher.h"

#include <numeric>

#include "columns/Positions.h"
#include "processors/ColumnPositions.h"

namespace millrace {
namespace {

bool stopsAtFirstMatch(const JoinDescription& join) {
    return join.kind != JoinKind::Right && join.strictness != JoinStrictness::All &&
           join.strictness != JoinStrictness::Single;
}

[[noreturn]] void failForSecondMatch() {
    fail(ErrorCode::INCORRECT_RESULT_OF_SCALAR_SUBQUERY, "A scalar subquery gave more than one row");
}

/// The first of the ascending values that is not below `wanted` or, with `passEqual`, that is above it.
size_t partitionPoint(const UInt64* values, size_t begin, size_t end, UInt64 wanted, bool passEqual) {
    for (size_t count = end - begin; count != 0;) {
        const size_t half = count / 2;
        const UInt64 value = values[begin + half];
        const bool isBefore = passEqual ? value <= wanted : value < wanted;
        begin += __builtin_unpredictable(isBefore) ? count - half : 0;
        count = half;
    }
    return begin;
}

}  // namespace

Matcher::Matcher(BuildSide& build, const Header& left, size_t mostPairs)
    : build_(build),
      mostPairs_(mostPairs),
      firstMatchOnly_(stopsAtFirstMatch(build.description())),
      usesRightOnce_(build.description().kind == JoinKind::Right &&
                     build.description().strictness != JoinStrictness::All),
      givesUnmatchedLeft_(build.description().givesUnmatchedLeft()) {
    const JoinDescription& join = build.description();
    for (const JoinKeys& keys : join.lookupKeys()) {
        const JoinIndex& index = build.indexes()[lookups_.size()];
        Lookup& lookup = lookups_.emplace_back(index.groups(), JoinIndex::Finder(index));
        for (const JoinKey& key : keys) lookup.keyPositions.push_back(positionOf(left, key.left.id));
    }
    if (const auto& asof = build.asof()) {
        asofValue_.emplace(left, Exprs{asof->left});
    } else if (join.condition) {
        const ColumnSet read = columnsOf(join.condition);
        Header both;
        for (const auto& [side, positions] : {std::pair(&left, &conditionLeft_), {&build.header(), &conditionRight_}}) {
            for (size_t i = 0; i < side->size(); ++i) {
                if (!read.contains((*side)[i].id)) continue;
                positions->push_back(i);
                both.push_back((*side)[i]);
            }
        }
        condition_.emplace(both, Exprs{join.condition});
    }
}

void Matcher::start(const Chunk& chunk, std::span<UInt8> matched, bool isLastBatch) {
    columns_ = chunk.columns();
    rows_ = chunk.rows();
    matched_ = matched;
    isLastBatch_ = isLastBatch;
    for (Lookup& lookup : lookups_) {
        lookup.finder.find(columnsAt(columns_, lookup.keyPositions), rows_, lookup.groups);
        for (size_t row = 0; firstMatchOnly_ && row < matched.size(); ++row) {
            if (matched[row] != 0) lookup.groups[row] = lookup.lists.noGroup();
        }
    }
    nextRow_ = nextLookup_ = triedInGroup_ = 0;
    lastMatched_ = kNoRow;
}

const RowPairs& Matcher::next() {
    // A row that had a match among the last pairs is not unmatched, even if it has none among these.
    const size_t firstUndecided = nextRow_ == lastMatched_ ? nextRow_ + 1 : nextRow_;
    pairs_.hasGaps = false;
    skipMatchedRow();
    if (lookups_.size() > 1) {
        pairAlternatives();
    } else {
        const GroupLists& lists = lookups_.front().lists;
        if (asofValue_) {
            pairNearest();
        } else if (lists.isUnique()) {
            pairUnique();
        } else {
            pairGroups();
        }
        if (const UInt32* rows = lists.rows()) {
            for (UInt32& position : pairs_.right) position = rows[position];
        }
    }
    if (condition_ && pairs_.size() != 0) applyCondition();
    applyStrictness();
    if (givesUnmatchedLeft_) addUnmatched(firstUndecided);
    return pairs_;
}

void Matcher::skipMatchedRow() {
    if (!firstMatchOnly_ || nextRow_ != lastMatched_) return;
    ++nextRow_;
    nextLookup_ = triedInGroup_ = 0;
}

void Matcher::keepPairs(auto keeps) {
    UInt32* left = pairs_.left.data();
    UInt32* right = pairs_.right.data();
    size_t kept = 0;
    for (size_t i = 0, count = pairs_.size(); i < count; ++i) {
        const bool isKept = keeps(left[i], right[i]);
        left[kept] = left[i];
        right[kept] = right[i];
        kept += isKept ? 1 : 0;
    }
    pairs_.left.resize(kept);
    pairs_.right.resize(kept);
}

void Matcher::pairUnique() {
    const UInt32* groups = lookups_.front().groups.data();
    const UInt32 noGroup = lookups_.front().lists.noGroup();
    pairs_.left = positionsWhere(rows_, [groups, noGroup](size_t row) { return groups[row] != noGroup; });
    pairs_.right.resize(pairs_.size());
    std::ranges::transform(pairs_.left, pairs_.right.begin(), [groups](UInt32 row) { return groups[row]; });
    nextRow_ = rows_;
}

void Matcher::pairGroups() {
    constexpr size_t kLookAhead = 16;
    constexpr UInt32 kWrittenAtOnce = 4;
    const GroupLists& lists = lookups_.front().lists;
    const UInt32* starts = lists.starts();
    const UInt32* groups = lookups_.front().groups.data();
    const size_t rows = rows_;
    const size_t mostPairs = mostPairs_;
    const UInt32 mostPerRow = firstMatchOnly_ && !condition_ ? 1 : kNoRow;
    const bool skipsUsedGroups = usesRightOnce_ && !condition_;
    pairs_.left.resize(mostPairs);
    pairs_.right.resize(mostPairs);
    UInt32* left = pairs_.left.data();
    UInt32* right = pairs_.right.data();

    size_t row = nextRow_;
    size_t tried = triedInGroup_;
    size_t count = 0;
    for (; row < rows && count < mostPairs; ++row, tried = 0) {
        if (row + kLookAhead < rows) __builtin_prefetch(starts + groups[row + kLookAhead]);
        const UInt32 begin = starts[groups[row]] + tried;
        const size_t untried = std::min(starts[groups[row] + 1] - begin, mostPerRow);
        // Whoever has used a group's first row goes on to use the rest.
        if (skipsUsedGroups && tried == 0 && untried != 0 && build_.isUsed(lists.rowAt(begin))) continue;
        const size_t taken = std::min(untried, mostPairs - count);
        // Writing a few too many, into the padding if need be, saves guessing the size of each small group.
        size_t written = 0;
#pragma clang loop vectorize(disable) unroll(disable)
        do {
            for (UInt32 i = 0; i < kWrittenAtOnce; ++i) left[count + written + i] = row;
            for (UInt32 i = 0; i < kWrittenAtOnce; ++i) right[count + written + i] = begin + written + i;
            written += kWrittenAtOnce;
        } while (written < taken);
        count += taken;
        if (taken < untried) {
            tried += taken;
            break;
        }
    }
    nextRow_ = row;
    triedInGroup_ = tried;
    pairs_.left.resize(count);
    pairs_.right.resize(count);
}

void Matcher::pairNearest() {
    constexpr size_t kLookAhead = 8;
    const AsofCondition& asof = build_.asof().value();
    const size_t rows = rows_;
    const ColumnPtr column = flatten(asofValue_.value().evaluate(columns_, rows).front());
    const PodVector<UInt64> wanted = orderedWords(*removeNullable(column), asof.left->type);
    const UInt32* starts = lookups_.front().lists.starts();
    const UInt32* groups = lookups_.front().groups.data();
    const UInt64* values = build_.asofValues();
    pairs_.left.resize(rows);
    pairs_.right.resize(rows);
    size_t count = 0;
    for (size_t row = 0; row < rows; ++row) {
        if (row + (2 * kLookAhead) < rows) {
            __builtin_prefetch(starts + groups[row + (2 * kLookAhead)]);
            const UInt32* later = starts + groups[row + kLookAhead];
            for (const size_t at : {later[0], std::midpoint(later[0], later[1]), later[1]}) {
                __builtin_prefetch(values + at);
            }
        }
        const size_t begin = starts[groups[row]];
        const size_t end = starts[groups[row] + 1];
        const size_t point = partitionPoint(values, begin, end, wanted[row], asof.looksBack == asof.allowsEqual);
        pairs_.left[count] = row;
        pairs_.right[count] = asof.looksBack ? point - 1 : point;
        count += point != (asof.looksBack ? begin : end) && !column->isNullAt(row) ? 1 : 0;
    }
    pairs_.left.resize(count);
    pairs_.right.resize(count);
    nextRow_ = rows;
}

/// Each left row meets its group of each index in turn.
void Matcher::pairAlternatives() {
    const bool takesOne = firstMatchOnly_ && !condition_;
    pairs_.left.clear();
    pairs_.right.clear();
    size_t tries = 0;
    for (; nextRow_ < rows_; ++nextRow_, nextLookup_ = 0) {
        const size_t pairsBefore = pairs_.size();
        for (; nextLookup_ < lookups_.size(); ++nextLookup_, triedInGroup_ = 0) {
            const Lookup& lookup = lookups_[nextLookup_];
            const auto [begin, end] = lookup.lists.positionsOf(lookup.groups[nextRow_]);
            for (; begin + triedInGroup_ < end && !(takesOne && pairs_.size() != pairsBefore); ++triedInGroup_) {
                if (tries++ == mostPairs_) return;
                const UInt32 rightRow = lookup.lists.rowAt(begin + triedInGroup_);
                if (isFoundEarlier(nextRow_, rightRow, nextLookup_)) continue;
                pairs_.left.push_back(nextRow_);
                pairs_.right.push_back(rightRow);
            }
        }
    }
}

bool Matcher::isFoundEarlier(UInt32 leftRow, UInt32 rightRow, size_t lookup) const {
    for (size_t earlier = 0; earlier < lookup; ++earlier) {
        const UInt32 group = lookups_[earlier].groups[leftRow];
        if (group != lookups_[earlier].lists.noGroup() && group == build_.groupsOfRows(earlier)[rightRow]) return true;
    }
    return false;
}

void Matcher::applyCondition() {
    Columns operands = select(columnsAt(columns_, conditionLeft_), pairs_.left);
    operands.append_range(select(columnsAt(build_.columns(), conditionRight_), pairs_.right));
    const Buffer holds =
        truthFlags(condition_.value().evaluate(operands, pairs_.size()).front(), build_.description().condition->type);
    keepPairs([flag = holds.data()](UInt32 /*left*/, UInt32 /*right*/) mutable { return *flag++ != 0; });
}

void Matcher::applyStrictness() {
    const JoinDescription& join = build_.description();
    if (pairs_.size() == 0) return;
    const UInt32 lastLeft = pairs_.left.back();
    const size_t matches = pairs_.size();
    const bool isSingle = join.strictness == JoinStrictness::Single;
    if (isSingle || (firstMatchOnly_ && condition_)) {
        keepPairs([previous = lastMatched_](UInt32 left, UInt32 /*right*/) mutable {
            return std::exchange(previous, left) != left;
        });
    }
    if (isSingle && pairs_.size() != matches) failForSecondMatch();
    if (!matched_.empty()) noteMatches();
    lastMatched_ = lastLeft;

    if (usesRightOnce_ || (join.kind == JoinKind::Inner && join.strictness == JoinStrictness::Any)) {
        keepPairs([this, gives = join.strictness != JoinStrictness::Anti](UInt32 /*left*/, UInt32 right) {
            return build_.use(right) && gives;
        });
    } else if (join.kind >= JoinKind::Right) {
        for (const UInt32 right : pairs_.right) build_.use(right);
    }
}

void Matcher::noteMatches() {
    const bool isSingle = build_.description().strictness == JoinStrictness::Single;
    for (const UInt32 left : pairs_.left) {
        if (std::exchange(matched_[left], 1) != 0 && isSingle) failForSecondMatch();
    }
}

/// For the rows from `firstRow` that this batch has finished with.
void Matcher::addUnmatched(size_t firstRow) {
    const bool dropsMatched = build_.description().strictness == JoinStrictness::Anti;
    PodVector<UInt8> matched(rows_ + 1, isLastBatch_ ? 0 : 1);
    if (isLastBatch_) std::ranges::copy(matched_, matched.begin());
    for (const UInt32 left : pairs_.left) matched[left] = 1;
    PodVector<UInt32> unmatched =
        positionsOf(Flags(matched).subspan(firstRow, std::max(nextRow_, firstRow) - firstRow), false);
    if (unmatched.empty() && !dropsMatched) return;
    for (UInt32& row : unmatched) row += firstRow;

    const size_t count = dropsMatched ? 0 : pairs_.size();
    RowPairs all{.left = PodVector<UInt32>(count + unmatched.size()), .hasGaps = true};
    all.right.resize(all.size());
    pairs_.left.resize(count);
    pairs_.left.push_back(kNoRow);
    pairs_.right.push_back(kNoRow);
    unmatched.push_back(kNoRow);
    for (size_t out = 0, pair = 0; out < all.size(); ++out) {
        const UInt32 alone = unmatched[out - pair];
        const bool takesPair = pairs_.left[pair] < alone;
        all.left[out] = std::min(pairs_.left[pair], alone);
        all.right[out] = pairs_.right[pair] | (takesPair ? 0 : kNoRow);
        pair += takesPair ? 1 : 0;
    }
    pairs_ = std::move(all);
}

}  // namespace millrace
