#include "functions/scalar/Composition.h"

#include "columns/ColumnOperations.h"
#include "types/Decimal.h"
#include "types/Dispatch.h"

namespace millrace {

ExprPtr convertTo(const Call& call, const ExprPtr& expr, const DataType& type) {
    if (expr->type.bare() == type) return expr;
    const DataType target = type.nullable(type.isNullable() || expr->type.isNullable());
    if (expr->type.is(TypeId::FixedString) && type.isString()) {
        return castTo(call.apply("substring", {expr, unsignedLiteral(1)}), target, call.context());
    }
    if (!type.isDecimal()) return castTo(expr, target, call.context());
    const DataType widest = DataType::decimal(decimalDigitsOfWidth(type.width()), type.scale());
    return relabel(castTo(expr, widest.nullable(target.isNullable()), call.context()), target);
}

ExprPtr retyped(const ExprPtr& expr, const DataType& type) {
    return relabel(expr, type.nullable(expr->type.isNullable()));
}

ExprPtr storedIntegers(const ExprPtr& expr) {
    return retyped(expr, DataType::integer(isSignedInteger(expr->type.physical()), expr->type.width()));
}

ExprPtr unsignedLiteral(UInt64 number) {
    const size_t bytes = std::bit_ceil(divideRoundingUp(std::bit_width(number), 8));
    return makeConstant(DataType::integer(false, bytes), Value(number));
}

ExprPtr stringLiteral(std::string_view text) { return makeConstant(TypeId::String, Value(text)); }

ExprPtr nullWhereNull(const FunctionContext& context, const ExprPtr& argument, const ExprPtr& result) {
    if (!argument->type.isNullable()) return result;
    const ExprPtr isNull = callFunction("isNull", {argument}, context);
    return callFunction("if", {isNull, makeConstant(DataType::null(), Value()), result}, context);
}

Exprs tupleElements(const FunctionContext& context, const ExprPtr& tuple) {
    if (tuple->isCall() && tuple->function->name == "tuple") return tuple->arguments;
    const bool isAtHand = tuple->isConstant() && !tuple->type.isNullable();
    Exprs elements;
    for (const DataType& type : tuple->type.children()) {
        const size_t index = elements.size();
        elements.push_back(isAtHand ? makeConstant(type, tuple->constant->children()[index])
                                    : callFunction("tupleElement", {tuple, unsignedLiteral(index + 1)}, context));
    }
    return elements;
}

ExprPtr combineAll(const Call& call, std::string_view function, std::span<const ExprPtr> operands) {
    if (operands.size() == 1) return operands.front();
    const size_t half = divideRoundingUp(operands.size(), 2);
    return call.apply(function, {combineAll(call, function, operands.first(half)),
                                 combineAll(call, function, operands.subspan(half))});
}

ColumnPtr firstArgument(const KernelInput& input) { return input.columns.front(); }

Kernel constantKernel(const DataType& type, const Value& value) {
    return
        [one = constantColumn(type, value, 1)](const KernelInput& input) { return Column::constant(one, input.rows); };
}

KernelInput inputOf(Columns columns) {
    const size_t rows = columns.front()->size();
    return {.columns = std::move(columns), .rows = rows};
}

}  // namespace millrace
