#include "planner/optimizer/Optimizer.h"
#include "planner/optimizer/Predicates.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/JoinStep.h"
#include "types/CommonType.h"

namespace millrace {
namespace {

/// The expression as a column of the input, which computes it if need be.
Field asColumn(PlanPtr& input, const ExprPtr& expr) {
    const Header header = input->header();
    if (expr->isColumn()) return header[positionOf(header, expr->column)];
    std::vector<Projection> outputs = passThrough(header);
    Field key{.name = describe(*expr), .type = expr->type};
    outputs.push_back({.field = key, .expr = expr});
    input = std::make_unique<ExpressionStep>(std::move(input), std::move(outputs));
    return key;
}

/// A type in which the two are equal exactly when they compare so.
std::optional<DataType> keyType(const DataType& left, const DataType& right) {
    if (left.isInteger() && right.isInteger() && std::max(left.width(), right.width()) <= sizeof(Int64)) {
        return tryCommonType(left, right).value_or(TypeId::Int128);
    }
    if (left.id() != right.id() && (left.isText() || right.isText())) return std::nullopt;
    return tryCommonType(left, right);
}

bool tryAddKey(JoinStep& join, const ExprPtr& conjunct, const FunctionContext& context) {
    const bool nullSafe = conjunct->role() == Role::NotDistinct;
    if ((conjunct->role() != Role::Equals && !nullSafe) || !conjunct->deterministic) return false;
    ExprPtr left = conjunct->arguments[0];
    ExprPtr right = conjunct->arguments[1];
    const ColumnSet leftColumns = idsOf(join.inputs[0]->header());
    if (!readsOnly(left, leftColumns)) std::swap(left, right);
    if (columnsOf(left).empty() || columnsOf(right).empty() || !readsOnly(left, leftColumns) ||
        !readsOnly(right, idsOf(join.inputs[1]->header()))) {
        return false;
    }
    if (left->type.bare() != right->type.bare()) {
        const std::optional<DataType> type = keyType(left->type.bare(), right->type.bare());
        if (!type) return false;
        left = castTo(left, type->nullable(left->type.isNullable()), context);
        right = castTo(right, type->nullable(right->type.isNullable()), context);
    }
    join.keys.push_back(
        {.left = asColumn(join.inputs[0], left), .right = asColumn(join.inputs[1], right), .nullSafe = nullSafe});
    return true;
}

}  // namespace

void findJoinKeys(PlanPtr& plan, const FunctionContext& context) {
    forEachStep<JoinStep>(plan, [&](JoinStep& join, PlanPtr& /*place*/) {
        Exprs residual = splitPredicate(join.condition, context);
        std::erase_if(residual, [&](const ExprPtr& conjunct) { return tryAddKey(join, conjunct, context); });
        join.condition = conjunction(std::move(residual), context);
    });
}

}  // namespace millrace
