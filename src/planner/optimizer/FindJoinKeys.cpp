#include "planner/optimizer/Optimizer.h"
#include "planner/optimizer/Predicates.h"
#include "planner/steps/ExpressionStep.h"
#include "planner/steps/JoinStep.h"
#include "types/CommonType.h"

namespace millrace {
namespace {

/// An equality between the two sides of a join, with operands of one type.
struct Equality {
    ExprPtr left;
    ExprPtr right;
    bool nullSafe;
};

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

class KeyFinder {
public:
    KeyFinder(JoinStep& join, const FunctionContext& context)
        : join_(join),
          context_(context),
          leftColumns_(idsOf(join.inputs[0]->header())),
          rightColumns_(idsOf(join.inputs[1]->header())) {}

    void moveEqualitiesToKeys() {
        Exprs residual = splitPredicate(join_.condition, context_);
        join_.keys.append_range(asKeys(extractEqualities(residual)));
        if (join_.strictness != JoinStrictness::Asof) {
            std::erase_if(residual, [this](const ExprPtr& conjunct) {
                return join_.alternativeKeys.empty() && takeAlternatives(conjunct);
            });
        }
        join_.condition = conjunction(std::move(residual), context_);
    }

private:
    /// Takes alternative keys from an OR that has an equality in each branch. Returns whether they say all that it
    /// does.
    bool takeAlternatives(const ExprPtr& conjunct) {
        // Each has an index of its own.
        constexpr size_t kMostAlternatives = 32;
        std::vector<Exprs> branches = branchesOf(conjunct);
        if (branches.size() < 2 || branches.size() > kMostAlternatives) return false;
        std::vector<std::vector<Equality>> alternatives;
        for (Exprs& branch : branches) {
            if (alternatives.emplace_back(extractEqualities(branch)).empty()) return false;
        }
        for (const std::vector<Equality>& equalities : alternatives)
            join_.alternativeKeys.push_back(asKeys(equalities));
        return std::ranges::all_of(branches, &Exprs::empty);
    }

    std::vector<Equality> extractEqualities(Exprs& conjuncts) const {
        std::vector<Equality> equalities;
        std::erase_if(conjuncts, [&](const ExprPtr& conjunct) {
            const std::optional<Equality> equality = asEquality(*conjunct);
            if (equality) equalities.push_back(*equality);
            return equality.has_value();
        });
        return equalities;
    }

    std::optional<Equality> asEquality(const Expr& conjunct) const {
        if (!isEquality(conjunct) || !conjunct.deterministic) return std::nullopt;
        ExprPtr left = conjunct.arguments[0];
        ExprPtr right = conjunct.arguments[1];
        if (!readsOnly(left, leftColumns_)) std::swap(left, right);
        if (columnsOf(left).empty() || columnsOf(right).empty()) return std::nullopt;
        if (!readsOnly(left, leftColumns_) || !readsOnly(right, rightColumns_)) return std::nullopt;
        if (left->type.bare() != right->type.bare()) {
            const std::optional<DataType> type = keyType(left->type.bare(), right->type.bare());
            if (!type) return std::nullopt;
            left = castTo(left, type->nullable(left->type.isNullable()), context_);
            right = castTo(right, type->nullable(right->type.isNullable()), context_);
        }
        return Equality{.left = left, .right = right, .nullSafe = conjunct.role() == Role::NotDistinct};
    }

    JoinKeys asKeys(const std::vector<Equality>& equalities) {
        JoinKeys keys;
        for (const auto& [left, right, nullSafe] : equalities) {
            keys.push_back({.left = asColumn(join_.inputs[0], left),
                            .right = asColumn(join_.inputs[1], right),
                            .nullSafe = nullSafe});
        }
        return keys;
    }

    JoinStep& join_;
    const FunctionContext& context_;
    ColumnSet leftColumns_;
    ColumnSet rightColumns_;
};

}  // namespace

void findJoinKeys(PlanPtr& plan, const FunctionContext& context) {
    forEachStep<JoinStep>(plan,
                          [&](JoinStep& join, PlanPtr& /*place*/) { KeyFinder(join, context).moveEqualitiesToKeys(); });
}

}  // namespace millrace
