#pragma once

#include "expression/Expr.h"
#include "expression/ValueRange.h"

namespace millrace {

/// For how many of some rows a predicate is true.
enum class Verdict : UInt8 { None, Some, All };

/// Judges a predicate from the ranges of what it reads, with no rows. It knows functions only by their Role and by
/// Function::increasing, and answers Some where it cannot tell. Immutable, so threads can share one.
class RangeAnalysis {
public:
    /// The range of `subjects[index]`. It is asked only for those that matter.
    using Ranges = std::function<ValueRange(size_t index)>;

    /// The predicate is the AND of `conjuncts`. `subjects` are the columns, or larger expressions, whose ranges callers
    /// will know.
    RangeAnalysis(const Exprs& conjuncts, const Exprs& subjects);

    /// False if the verdict is Some whatever the ranges.
    bool isUseful() const;
    Verdict judge(const Ranges& ranges) const;

    /// For subjects that are a sort key: the verdict on all keys from `first` to `last`, inclusive, in ascending
    /// lexicographic order.
    Verdict judgeBetween(std::span<const Value> first, std::span<const Value> last) const;

    class Node;

private:
    std::shared_ptr<const Node> root_;
};

}  // namespace millrace
