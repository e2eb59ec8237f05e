#pragma once

#include "expression/Evaluator.h"

namespace millrace {

/// Runs one call's kernel for an Evaluator, sparing it the work that constants, codes and NULLs make needless.
class CallRunner {
public:
    explicit CallRunner(ExprPtr call);

    /// What run() takes: the call's arguments apart from a lambda, then the columns that the lambda captures.
    const Exprs& operands() const { return operands_; }

    ColumnPtr run(Columns operands, size_t rows);

private:
    /// What is known of the dictionaries that the operands last came with.
    struct DictionaryMemo {
        Columns dictionaries;
        ColumnPtr result;
        bool failed = false;
        size_t rowsSeen = 0;
        size_t rowsSeenBefore = 0;
    };

    /// The result as codes into the function of the operands' dictionaries, or null if that is not the cheaper way.
    ColumnPtr runOnDictionaries(const Columns& operands, size_t rows);
    bool isWorthRunningOn(const Column& dictionary) const;
    ColumnPtr runAroundNulls(Columns operands, size_t rows);
    ColumnPtr runKernel(Columns operands, size_t rows);

    ExprPtr call_;
    Exprs operands_;
    size_t arguments_;
    bool deterministic_;
    double costPerRow_;
    std::optional<Evaluator> lambda_;
    DictionaryMemo memo_;
    bool failsOnNullRows_ = false;
};

}  // namespace millrace
