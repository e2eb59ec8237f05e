#pragma once

#include "expression/DynamicFilter.h"

namespace millrace {

/// A cross join is an Inner one with no condition.
enum class JoinKind : UInt8 { Inner, Left, Right, Full };

enum class JoinStrictness : UInt8 {
    All,
    Any,
    Semi,
    Anti,
    Asof,
    /// A Left join that gives each left row once, and no right columns, for EXISTS and IN.
    Mark,
    /// A Left join in which a second match is an error, for a scalar subquery.
    Single,
};

struct JoinKey {
    Field left;
    Field right;
    /// Whether NULL equals NULL.
    bool nullSafe = false;
    /// When set, is told which values the right side has, as a predicate on a column that the left one comes from.
    DynamicFilterPtr filter;
};

using JoinKeys = std::vector<JoinKey>;

/// What a join computes.
struct JoinDescription {
    JoinKind kind = JoinKind::Inner;
    JoinStrictness strictness = JoinStrictness::All;

    /// Pairs of input columns, of one type apart from Nullable, that must be equal. The optimizer finds them.
    JoinKeys keys;
    /// From an OR of equalities: if there are any, all the pairs of at least one of these must be equal too.
    std::vector<JoinKeys> alternativeKeys;
    /// What a pair of rows must satisfy besides; null for nothing. The binder puts the whole of ON here. For an ASOF
    /// join it holds the inequality.
    ExprPtr condition;

    /// Of a Mark join: a UInt8 that says whether the left row has a match.
    std::optional<Field> mark;

    /// The keys of each index in which a left row is looked up: `keys` with each alternative, or else alone.
    std::vector<JoinKeys> lookupKeys() const {
        std::vector<JoinKeys> lookups(std::max<size_t>(alternativeKeys.size(), 1), keys);
        for (size_t i = 0; i < alternativeKeys.size(); ++i) lookups[i].append_range(alternativeKeys[i]);
        return lookups;
    }

    /// Whether every row of one input, 0 or 1, decides its own output rows and no others.
    bool isDrivenBy(size_t side) const {
        return kind == (side == 0 ? JoinKind::Left : JoinKind::Right) && strictness != JoinStrictness::Any;
    }
    bool isPlainInner() const { return kind == JoinKind::Inner && strictness == JoinStrictness::All; }
    bool givesUnmatchedLeft() const {
        return (kind == JoinKind::Left || kind == JoinKind::Full) && strictness != JoinStrictness::Semi;
    }
    bool givesUnmatchedRight() const { return kind >= JoinKind::Right && strictness != JoinStrictness::Semi; }
};

}  // namespace millrace
