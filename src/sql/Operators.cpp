#include "sql/Operators.h"

#include <algorithm>
#include <array>

namespace millrace::sql {

std::span<const Operator> operators() {
    using enum Precedence;
    using Form = Operator::Form;
    static constexpr auto kOperators = std::to_array<Operator>({
        {"OR", "or", Or, Form::Chain},
        {"AND", "and", And, Form::Chain},
        {"IS NULL", "isNull", Is, Form::Postfix},
        {"IS UNKNOWN", "isNull", Is, Form::Postfix},
        {"IS NOT NULL", "isNotNull", Is, Form::Postfix},
        {"IS NOT UNKNOWN", "isNotNull", Is, Form::Postfix},
        {"<=>", "isNotDistinctFrom", Is},
        {"IS NOT DISTINCT FROM", "isNotDistinctFrom", Is},
        {"IS DISTINCT FROM", "isDistinctFrom", Is},
        {"=", "equals", Comparison},
        {"==", "equals", Comparison},
        {"!=", "notEquals", Comparison},
        {"<>", "notEquals", Comparison},
        {"<", "less", Comparison},
        {"<=", "lessOrEquals", Comparison},
        {">", "greater", Comparison},
        {">=", "greaterOrEquals", Comparison},
        {"LIKE", "like", Comparison},
        {"ILIKE", "ilike", Comparison},
        {"NOT LIKE", "notLike", Comparison},
        {"NOT ILIKE", "notILike", Comparison},
        {"REGEXP", "match", Comparison},
        {"IN", "in", Comparison},
        {"NOT IN", "notIn", Comparison},
        {"GLOBAL IN", "globalIn", Comparison},
        {"GLOBAL NOT IN", "globalNotIn", Comparison},
        {"||", "concat", Concat, Form::Chain},
        {"+", "plus", Sum},
        {"-", "minus", Sum},
        {"*", "multiply", Product},
        {"/", "divide", Product},
        {"%", "modulo", Product},
        {"MOD", "modulo", Product},
        {"DIV", "intDiv", Product},
    });
    return kOperators;
}

bool endsExpression(std::string_view word) {
    static constexpr auto kKeywords = std::to_array<std::string_view>(
        {"ALL",    "AND",    "ANTI",      "ANY",      "ARRAY", "AS",    "ASOF",   "BETWEEN",  "CROSS",   "EXCEPT",
         "FETCH",  "FINAL",  "FOR",       "FORMAT",   "FROM",  "FULL",  "GLOBAL", "GROUP",    "HAVING",  "ILIKE",
         "IN",     "INNER",  "INTERSECT", "INTO",     "IS",    "JOIN",  "LEFT",   "LIKE",     "LIMIT",   "NATURAL",
         "NOT",    "OFFSET", "ON",        "ONLY",     "OR",    "ORDER", "PASTE",  "PREWHERE", "QUALIFY", "RIGHT",
         "SAMPLE", "SELECT", "SEMI",      "SETTINGS", "UNION", "USING", "WHERE",  "WINDOW",   "WITH"});
    static_assert(std::ranges::is_sorted(kKeywords));
    return std::ranges::binary_search(kKeywords, std::string_view(absl::AsciiStrToUpper(word)));
}

}  // namespace millrace::sql
