#pragma once

#include <span>
#include <string_view>

#include "base/Integers.h"

namespace millrace::sql {

/// From the weakest to the tightest.
// clang-format off
enum class Precedence : UInt8 {
    Lambda, Ternary, Or, And, Not, Is, Between, Comparison, Concat, Sum, Product, Negation, Postfix,
};
// clang-format on

struct Operator {
    enum class Form : UInt8 {
        Infix,
        /// Infix, and a run of it makes one call.
        Chain,
        Postfix,
    };

    std::string_view spelling;
    std::string_view function;
    Precedence precedence;
    Form form = Form::Infix;
};

/// The operators that follow an operand and are just a call. The first for each function is how it is printed.
std::span<const Operator> operators();

/// Whether a word, in any case, is a keyword that can follow an expression, and so is an alias only after AS.
bool endsExpression(std::string_view word);

}  // namespace millrace::sql
