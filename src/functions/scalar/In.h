#pragma once

#include "expression/FunctionRegistry.h"
#include "expression/ValueSet.h"

namespace millrace {

struct InOptions {
    bool negated = false;
    /// NULL is a value like any other, and the result is never NULL: nullIn, or `transform_null_in`.
    bool nullsMatch = false;
};

/// `left IN right`, where `right` is one value or a tuple or array of values, as written. Constants are converted to
/// the type of `left`, and those that it cannot hold match nothing. Other values are compared one by one.
/// The functions in, notIn, nullIn, notNullIn and their global forms come here.
ExprPtr makeIn(const ExprPtr& left, const ExprPtr& right, InOptions options, const FunctionContext& context);
/// Likewise for a list whose elements are already apart, which spares making a tuple of a long one.
ExprPtr makeInList(const ExprPtr& left, const Exprs& elements, InOptions options, const FunctionContext& context);

struct InSubquery {
    ExprPtr predicate;
    /// Still empty.
    std::shared_ptr<ValueSet> set;
    /// What to fill it with: expressions over the subquery's columns, one for each of the set's types.
    Exprs columns;
};

/// `left IN (subquery)`. A tuple on the left may stand against as many columns.
InSubquery makeInSubquery(const ExprPtr& left, const Header& subquery, InOptions options,
                          const FunctionContext& context);

}  // namespace millrace
