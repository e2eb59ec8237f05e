// Arithmetic on operands that are not numbers, in terms of the functions for their types.

#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "functions/scalar/numbers/Operators.h"

namespace millrace {
namespace {

bool isIntervals(const DataType& type) {
    const auto isInterval = [](const DataType& one) { return one.is(TypeId::Interval); };
    return isInterval(type) ||
           (type.isTuple() && !type.children().empty() && std::ranges::all_of(type.children(), isInterval));
}

Exprs intervalsOf(const Call& call, size_t index) {
    return call.type(index).isTuple() ? tupleElements(call, call[index]) : Exprs{call[index]};
}

ExprPtr retyped(const ExprPtr& expr, const DataType& type) {
    return relabel(expr, type.nullable(expr->type.isNullable()));
}

ExprPtr moveBy(const Call& call, const ExprPtr& time, const ExprPtr& count, IntervalUnit unit, Operator operation) {
    const std::string function =
        fmt::format("{}{}s", operation == Operator::Plus ? "add" : "subtract", intervalUnitName(unit));
    return call.apply(function, {time, count});
}

/// Intervals of one unit add up, and those of different units make a tuple.
ExprPtr joinIntervals(const Call& call, Operator operation) {
    Exprs parts = intervalsOf(call, 0);
    for (const ExprPtr& interval : intervalsOf(call, 1)) {
        const ExprPtr added = operation == Operator::Plus ? interval : call.apply("negate", {interval});
        const DataType type = added->type.bare();
        if (parts.back()->type.bare() == type) {
            const Exprs counts{retyped(parts.back(), TypeId::Int64), retyped(added, TypeId::Int64)};
            parts.back() = retyped(call.apply("plus", counts), type);
        } else {
            parts.push_back(added);
        }
    }
    return parts.size() == 1 && !call.type(0).isTuple() ? parts.front() : call.apply("tuple", parts);
}

/// Days between dates, and seconds between times.
ExprPtr timeBetween(Call& call) {
    call.require(1, call.type(0).isAnyDate() == call.type(1).isAnyDate(), "two dates, or two times");
    if (!call.type(0).is(TypeId::DateTime64) && !call.type(1).is(TypeId::DateTime64)) {
        call.castAll(TypeId::Int32);
        return convertTo(call, call.apply("minus", call.arguments()), TypeId::Int32);
    }
    const unsigned scale = std::max(call.type(0).scale(), call.type(1).scale());
    call.castAll(DataType::dateTime64(scale));
    const Exprs ticks{retyped(call[0], TypeId::Int64), retyped(call[1], TypeId::Int64)};
    return retyped(call.apply("minus", ticks), DataType::decimal(18, scale));
}

/// The call's own function, between the elements of two arrays or those of one array and a number.
ExprPtr mapArrays(Call& call) {
    Header elements;
    for (size_t i = 0; i < 2; ++i) {
        const DataType type = call.type(i).isArray() ? call.type(i).element() : call.type(i);
        elements.push_back({.name = "element", .type = type, .id = static_cast<ColumnId>(i)});
    }
    const ExprPtr body = call.apply(call.name(), makeColumns(elements));
    return call.returns(DataType::array(body->type), [elements, body](const KernelInput& input) {
        Columns operands = flatten(input.columns);
        const auto isArray = [](const ColumnPtr& column) { return column->layout() == Column::Layout::Array; };
        const ColumnPtr array = *std::ranges::find_if(operands, isArray);
        for (ColumnPtr& operand : operands) {
            if (isArray(operand) && !std::ranges::equal(operand->offsets(), array->offsets())) {
                fail(ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH, "Arithmetic needs arrays of equal lengths");
            }
            operand = isArray(operand) ? operand->elements() : take(operand, parentRows(*array));
        }
        const Columns results = Evaluator(elements, {body}).evaluate(operands, array->elements()->size());
        return Column::array(array->offsetsBuffer(), results.front());
    });
}

ExprPtr mapTuples(const Call& call, Operator operation) {
    const bool both = call.type(0).isTuple() && call.type(1).isTuple();
    const size_t size = call.type(call.type(0).isTuple() ? 0 : 1).children().size();
    const auto elementsOf = [&](size_t i) {
        return call.type(i).isTuple() ? tupleElements(call, call[i]) : Exprs(size, call[i]);
    };
    const Exprs left = elementsOf(0);
    const Exprs right = elementsOf(1);
    call.require(1, size > 0 && right.size() == size, "tuples of one size, with at least one element");
    Exprs results;
    for (size_t i = 0; i < size; ++i) results.push_back(call.apply(call.name(), {left[i], right[i]}));
    if (both && operation == Operator::Multiply) return combineAll(call, "plus", results);
    return call.apply("tuple", results);
}

/// A sum of aggregate states merges them, and a multiple merges a state with itself.
ExprPtr mergeStates(const Call& call, Operator operation) {
    const size_t state = call.type(0).is(TypeId::AggregateFunction) ? 0 : 1;
    const DataType other = call.type(1 - state);
    const bool fits =
        operation == Operator::Plus ? other == call.type(state) : operation == Operator::Multiply && other.isUnsigned();
    call.require(1 - state, fits, "a sum of states of one type, or a state times an unsigned integer");
    std::string function = call.type(state).aggregateName();
    function.insert(std::min(function.find('('), function.size()), "MergeState");
    const ExprPtr states = operation == Operator::Plus
                               ? call.apply("array", call.arguments())
                               : call.apply("arrayWithConstant", {call[1 - state], call[state]});
    return call.apply("arrayReduce", {stringLiteral(function), states});
}

}  // namespace

ExprPtr bindElementwise(Call& call, Operator operation) {
    const DataType left = call.type(0);
    const DataType right = call.type(1);
    if (left.is(TypeId::AggregateFunction) || right.is(TypeId::AggregateFunction)) return mergeStates(call, operation);
    const bool additive = operation == Operator::Plus || operation == Operator::Minus;
    const bool scaled = !additive && (right.isNumber() || (left.isNumber() && operation == Operator::Multiply));
    if (left.isArray() || right.isArray()) {
        return scaled || (additive && left.id() == right.id()) ? mapArrays(call) : nullptr;
    }
    if (left.isTuple() || right.isTuple())
        return scaled || left.id() == right.id() ? mapTuples(call, operation) : nullptr;
    return nullptr;
}

ExprPtr bindTemporal(Call& call, Operator operation) {
    if (isIntervals(call.type(0)) && isIntervals(call.type(1))) return joinIntervals(call, operation);
    if (operation == Operator::Minus && call.type(0).isTemporal() && call.type(1).isTemporal())
        return timeBetween(call);
    const bool swapped = operation == Operator::Plus && (isIntervals(call.type(0)) || call.type(0).isNumber());
    ExprPtr time = call[swapped ? 1 : 0];
    const size_t amount = swapped ? 0 : 1;
    if (isIntervals(call.type(amount)) && (time->type.isTemporal() || time->type.isString())) {
        for (const ExprPtr& interval : intervalsOf(call, amount)) {
            time = moveBy(call, time, retyped(interval, TypeId::Int64), interval->type.intervalUnit(), operation);
        }
        return time;
    }
    if (!time->type.isTemporal()) return nullptr;
    call.require(amount, call.type(amount).isInteger() || call.type(amount).isFloat(), "a number or an interval");
    call.cast(amount, TypeId::Int64);
    return moveBy(call, time, call[amount], time->type.isAnyDate() ? IntervalUnit::Day : IntervalUnit::Second,
                  operation);
}

}  // namespace millrace
