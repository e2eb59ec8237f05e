#pragma once

#include "expression/Expr.h"

namespace millrace {

/// Computes expressions over chunks, and handles constants, NULLs and codes once for all functions.
///
/// Equal subtrees are computed once. A deterministic subtree that reads one Coded column is computed on its dictionary
/// when that is less work, and the result is kept while chunks bring the same dictionary. A value that no row uses
/// raises no error. An evaluator belongs to one stream: it is not thread-safe.
class Evaluator {
public:
    Evaluator(const Header& input, const Exprs& outputs);
    Evaluator(Evaluator&& other) noexcept;
    Evaluator& operator=(Evaluator&& other) noexcept;
    ~Evaluator();

    /// A column for each output, in any encoding. Input columns that no output reads may be null pointers.
    Columns evaluate(const Columns& input, size_t rows);

private:
    class Program;
    std::unique_ptr<Program> program_;
};

/// The value of an expression that reads no columns, as one flat row. Raises any error that folding put off.
ColumnPtr evaluateConstant(const ExprPtr& expr);

}  // namespace millrace
