// Arithmetic on arrays, tuples and aggregate states, in terms of the functions for their elements.

#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "functions/scalar/numbers/Operators.h"

namespace millrace {
namespace {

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
    if (left.isTuple() || right.isTuple()) {
        return scaled || left.id() == right.id() ? mapTuples(call, operation) : nullptr;
    }
    return nullptr;
}

}  // namespace millrace
