#pragma once

#include <functional>
#include <string>

#include "columns/Column.h"

namespace millrace {

/// The lambda that a higher-order function was given, ready to run.
class LambdaRunner {
public:
    virtual ~LambdaRunner() = default;
    /// Evaluates the body, to a flat column, once for each row of `parameters`. Evaluation i takes the columns that
    /// the lambda captures from row `outerRows[i]` of the kernel's input.
    virtual ColumnPtr run(Columns parameters, Rows outerRows) = 0;
};

/// A kernel's arguments: flat or constant columns of `rows` rows, which is at least 1.
struct KernelInput {
    Columns columns;
    size_t rows = 0;
    /// Set when the first argument is a lambda, whose place in `columns` is then a null pointer.
    LambdaRunner* lambda = nullptr;

    const Column& operator[](size_t index) const { return *columns[index]; }
    size_t size() const { return columns.size(); }
    /// The argument with a constant written out in full.
    ColumnPtr flat(size_t index) const;
};

/// Computes a column of `rows` rows, in any encoding. It runs on many threads at once. It may be shown values that no
/// selected row uses, and may throw for them: the evaluator then tries again with only the rows that count.
using Kernel = std::function<ColumnPtr(const KernelInput&)>;

/// What the evaluator, the optimizer and index analysis may assume about a call, so that none of them knows a name.
// clang-format off
enum class Role : UInt8 {
    Other,
    /// Two arguments, of one type wherever such a type exists.
    Equals, NotEquals, Less, LessOrEquals, Greater, GreaterOrEquals,
    /// As Equals, but NULL equals NULL, and the result is never NULL.
    NotDistinct,
    /// And and Or take two or more arguments. An argument raises no error for a row that those before it decide.
    And, Or, Not,
    /// condition, value, condition, value, ..., otherwise. An argument raises no error for a row that passes it by.
    Conditional,
    IsNull, IsNotNull,
    /// The first argument is, or is not, in the ValueSet that is the function's `state`.
    In, NotIn,
    /// Of two integers, wrapping in the result type.
    Plus, Minus,
    /// Converts its argument, and gives every value an equal one in the new type.
    LosslessCast,
};
// clang-format on

/// A scalar function, bound to the types of its arguments.
struct Function {
    std::string name;
    Kernel kernel;
    Role role = Role::Other;

    /// The kernel sees no Nullable layout at the top of an argument, and a NULL in any of them makes the result NULL.
    bool propagatesNulls = true;
    /// The result for a row depends on that row's arguments alone, so it may be folded, or computed on a dictionary.
    bool deterministic = true;
    /// The kernel takes Coded arguments as they are, as well as flat and constant ones.
    bool acceptsCodes = false;
    /// With its other arguments constant, it never falls as its one varying argument rises, over all of that type.
    bool increasing = false;
    /// Rough nanoseconds for a row. 0 leaves it to be guessed from the types.
    float cost = 0;

    /// Anything besides the arguments that the result depends on. Calls are equal only if this is the same object.
    std::shared_ptr<const void> state;
};

}  // namespace millrace
