// The combinators that choose rows, or the result for none: If, OrNull and OrDefault.

#include "columns/WrappingAccumulator.h"
#include "expression/AggregateRegistry.h"

namespace millrace {
namespace {

BoundAggregate bindIf(AggregateBinding& call, std::string_view inner) {
    if (call.size() == 0) {
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Aggregate function {} needs a condition", call.name());
    }
    const size_t last = call.size() - 1;
    const DataType type = call.type(last);
    call.require(last, type.is(TypeId::UInt8) || type.is(TypeId::Bool) || type.isNothing(), "a condition");

    BoundAggregate bound = bindAggregate(inner, call.parameters(),
                                         Exprs(call.arguments().begin(), call.arguments().end() - 1), call.context());
    ExprPtr condition = call[last];
    // Rows that differ only in how they say "true" are not distinct.
    if (bound.function->overDistinctRows) condition = call.apply("not", {call.apply("not", {condition})});
    bound.arguments.push_back(condition);
    return call.returns(*onlyWhereTrue(bound.function, condition->type), bound.arguments);
}

BoundAggregate bindOrFill(AggregateBinding& call, std::string_view inner, std::string_view suffix) {
    // What counts is whether any row passes the condition.
    if (const CombinatorDefinition* last = AggregateRegistry::instance().lastCombinator(inner);
        last && last->suffix == "If") {
        inner.remove_suffix(last->suffix.size());
        return bindIf(call, fmt::format("{}{}", inner, suffix));
    }
    BoundAggregate bound = bindAggregate(inner, call.parameters(), call.arguments(), call.context());
    const DataType& type = bound.function->resultType;
    if (type.is(TypeId::AggregateFunction)) return bound;

    AggregateFunctionPtr filled = defaultIfEmpty(bound.function, suffix == "OrNull" ? type.nullable() : type);
    const AggregateDefinition* plain = AggregateRegistry::instance().find(inner);
    const DataTypes& types = bound.function->argumentTypes;
    if (plain && plain->nulls != AggregateNulls::Handle && std::ranges::any_of(types, &DataType::isNullable)) {
        filled = skippingNulls(filled, types);
    }
    AggregateFunction function = *filled;
    function.role = AggregateRole::Other;
    return call.returns(std::move(function), bound.arguments);
}

void define(AggregateRegistry& registry) {
    registry.addCombinator(
        {.suffix = "If",
         .summary = "Takes a condition as one more argument, and only the rows for which it is true.",
         .example = "sumIf(number, number > 2) => 7",
         .bind = bindIf});
    registry.addCombinator(
        {.suffix = "OrNull",
         .summary = "Gives NULL when there are no rows.",
         .example = "sumOrNullIf(number, number > 9) => \\N",
         .bind = [](AggregateBinding& call, std::string_view inner) { return bindOrFill(call, inner, "OrNull"); }});
    registry.addCombinator(
        {.suffix = "OrDefault",
         .summary = "Gives the default of the result's type when there are no rows.",
         .example = "avgOrDefaultIf(number, number > 9) => 0",
         .bind = [](AggregateBinding& call, std::string_view inner) { return bindOrFill(call, inner, "OrDefault"); }});
}

const AggregateFamily kFamily("Combinators", define);

}  // namespace
}  // namespace millrace
