#include "expression/AggregateRegistry.h"
#include "planner/optimizer/Optimizer.h"
#include "planner/steps/AggregatingStep.h"
#include "planner/steps/ExpressionStep.h"

namespace millrace {
namespace {

/// `operand + constant` or `operand - constant`, where nothing wraps before the 64 bits in which the sum does.
struct Shifted {
    ExprPtr operand;
    Int128 shift;
};

std::optional<Shifted> asShifted(const Expr& expr) {
    if (expr.role() != Role::Plus && expr.role() != Role::Minus) return std::nullopt;
    if (!expr.type.isInteger() || expr.type.isNullable() || !expr.deterministic) return std::nullopt;
    ExprPtr operand = expr.arguments[0];
    ExprPtr constant = expr.arguments[1];
    if (expr.role() == Role::Plus && operand->isConstant()) std::swap(operand, constant);
    while (operand->role() == Role::LosslessCast) operand = operand->arguments.front();
    if (!constant->isConstant() || !operand->type.isInteger() || operand->type.isNullable()) return std::nullopt;

    const Int128 shift = (expr.role() == Role::Minus ? -1 : 1) * constant->value().as<Int128>();
    const auto limits = [](const DataType& type) {
        const Int128 count = Int128{1} << (8 * type.width());
        return type.isUnsigned() ? std::pair{Int128{0}, count - 1} : std::pair{-count / 2, (count / 2) - 1};
    };
    if (expr.type.width() > sizeof(Int64) || operand->type.width() > sizeof(Int64)) return std::nullopt;
    const bool fits = limits(operand->type).first + shift >= limits(expr.type).first &&
                      limits(operand->type).second + shift <= limits(expr.type).second;
    if (!fits && expr.type.width() != sizeof(Int64)) return std::nullopt;
    return Shifted{.operand = operand, .shift = shift};
}

void factor(AggregatingStep& step, PlanPtr& place, const FunctionContext& context) {
    auto* input = step.inputs.front()->as<ExpressionStep>();
    if (!input || step.withTotals) return;
    const Substitutions definitions = input->definitions();
    std::vector<Projection> outputs = passThrough(step.header());

    std::vector<AggregateCall> added;
    const auto addAggregate = [&](std::string_view name, const Exprs& arguments) {
        const BoundAggregate bound = bindAggregate(name, {}, arguments, context);
        AggregateCall call{.function = bound.function};
        for (const ExprPtr& argument : bound.arguments) {
            call.arguments.push_back({.name = describe(*argument), .type = argument->type});
            input->outputs.push_back({.field = call.arguments.back(), .expr = argument});
        }
        call.result = {.name = fmt::format("{}({})", name, namesOf(call.arguments)),
                       .type = bound.function->resultType};
        return makeColumn(added.emplace_back(std::move(call)).result);
    };
    ExprPtr count;
    ExprMap<ExprPtr> sums;
    Substitutions factored;
    for (const AggregateCall& call : step.aggregates) {
        const DataType& type = call.result.type;
        if (call.function->role != AggregateRole::Sum || type.isNullable() || type.width() != sizeof(Int64)) continue;
        const std::optional<Shifted> shifted = asShifted(*definitions.at(call.arguments.front().id));
        if (!shifted) continue;
        if (!count) count = addAggregate("count", {});
        ExprPtr& sum = sums[shifted->operand];
        if (!sum) sum = addAggregate("sum", {shifted->operand});
        const ExprPtr extra = callFunction("multiply", {count, makeConstant(TypeId::UInt64, shifted->shift)}, context);
        factored[call.result.id] = castTo(callFunction("plus", {sum, extra}, context), type, context);
    }
    if (factored.empty()) return;

    std::erase_if(step.aggregates, [&](const AggregateCall& call) { return factored.contains(call.result.id); });
    step.aggregates.append_range(added);
    for (Projection& output : outputs) output.expr = substitute(output.expr, factored);
    place = std::make_unique<ExpressionStep>(std::move(place), std::move(outputs));
}

}  // namespace

void factorSums(PlanPtr& plan, const FunctionContext& context) {
    forEachStep<AggregatingStep>(plan, [&](AggregatingStep& step, PlanPtr& place) { factor(step, place, context); });
}

}  // namespace millrace
