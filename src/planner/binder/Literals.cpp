#include "planner/binder/Literals.h"

#include <absl/strings/numbers.h>

#include "columns/ColumnBuilder.h"
#include "planner/binder/Expressions.h"
#include "types/CommonType.h"

namespace millrace::binder {
namespace {

using Kind = ast::Expression::Kind;

/// NULL for a Number that is a float.
Value integerOf(const ast::Expression& number) {
    if (UInt64 value = 0; absl::SimpleAtoi(number.text, &value)) return value;
    if (Int64 value = 0; absl::SimpleAtoi(number.text, &value)) return value;
    return {};
}

DataType narrowestType(const Value& integer) {
    const auto bits = integer.as<UInt64>();
    const UInt64 magnitude = integer.isNegative() ? ~bits << 1U : bits;
    return DataType::integer(integer.isNegative(), std::bit_ceil(divideRoundingUp(std::bit_width(magnitude), 8)));
}

/// Nothing if some number is a float, or no type holds them all.
std::optional<DataType> commonIntegerType(const ast::Expressions& numbers) {
    Value least = integerOf(*numbers.front());
    Value greatest = least;
    for (const ast::ExpressionPtr& number : numbers) {
        const Value value = integerOf(*number);
        if (value.isNull()) return std::nullopt;
        if (value < least) least = value;
        if (value > greatest) greatest = value;
    }
    return tryCommonType(narrowestType(least), narrowestType(greatest));
}

}  // namespace

ExprPtr bindLiteral(const ast::Expression& literal) {
    if (literal.is(Kind::Null)) return nullConstant();
    if (literal.is(Kind::Bool)) return makeConstant(TypeId::Bool, literal.text == "true");
    if (literal.is(Kind::String)) return makeConstant(TypeId::String, literal.text);
    if (const Value integer = integerOf(literal); !integer.isNull())
        return makeConstant(narrowestType(integer), integer);
    return makeConstant(TypeId::Float64, std::strtod(literal.text.c_str(), nullptr));
}

std::optional<Bound> tryBindLiteralArray(const ast::Expressions& elements, Binding& binding) {
    constexpr size_t kShortestList = 32;
    if (elements.size() < kShortestList) return std::nullopt;
    const Kind kind = elements.front()->kind;
    const auto isAlike = [&](const ast::ExpressionPtr& element) { return element->is(kind) && element->alias.empty(); };
    if ((kind != Kind::String && kind != Kind::Number) || !std::ranges::all_of(elements, isAlike)) return std::nullopt;
    const std::optional<DataType> type =
        kind == Kind::String ? std::optional<DataType>(TypeId::String) : commonIntegerType(elements);
    if (!type) return std::nullopt;
    binding.count(elements.size());

    ColumnBuilder array(DataType::array(*type));
    std::string signature = "[" + type->name();
    for (const ast::ExpressionPtr& element : elements) {
        if (kind == Kind::String) {
            array.child().pushString(element->text);
        } else {
            array.child().appendValue(integerOf(*element));
        }
        signature.append(" ").append(std::to_string(element->text.size())).append(" ").append(element->text);
    }
    array.endArray();
    return Bound{.expr = makeConstant(array.type(), array.finish()),
                 .identity = binding.identify(std::move(signature))};
}

}  // namespace millrace::binder
