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

/// An input of a join, which is made to compute the keys that are not columns of it.
class Side {
public:
    explicit Side(PlanPtr& input) : input_(input), outputs_(passThrough(input->header())), passed_(outputs_.size()) {
        for (const Projection& output : outputs_) fields_.emplace(output.field.id, output.field);
    }

    /// Whether the expression reads this side, and no other.
    bool owns(const ExprPtr& expr) const {
        const ColumnSet read = columnsOf(expr);
        return !read.empty() && std::ranges::all_of(read, [this](ColumnId id) { return fields_.contains(id); });
    }

    Field asColumn(const ExprPtr& expr) {
        if (expr->isColumn()) return fields_.at(expr->column);
        outputs_.push_back({.field = {.name = describe(*expr), .type = expr->type}, .expr = expr});
        return outputs_.back().field;
    }

    /// Called once, after the last asColumn().
    void computeKeys() {
        if (outputs_.size() != passed_)
            input_ = std::make_unique<ExpressionStep>(std::move(input_), std::move(outputs_));
    }

private:
    PlanPtr& input_;
    std::vector<Projection> outputs_;
    size_t passed_;
    std::unordered_map<ColumnId, Field> fields_;
};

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
        : join_(join), context_(context), left_(join.inputs[0]), right_(join.inputs[1]) {}

    void moveEqualitiesToKeys() {
        Exprs residual = splitPredicate(join_.condition, context_);
        join_.keys.append_range(asKeys(extractEqualities(residual)));
        if (join_.strictness != JoinStrictness::Asof) {
            std::erase_if(residual, [this](const ExprPtr& conjunct) {
                return join_.alternativeKeys.empty() && takeAlternatives(conjunct);
            });
        }
        join_.condition = conjunction(std::move(residual), context_);
        left_.computeKeys();
        right_.computeKeys();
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
        if (!left_.owns(left)) std::swap(left, right);
        if (!left_.owns(left) || !right_.owns(right)) return std::nullopt;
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
            keys.push_back({.left = left_.asColumn(left), .right = right_.asColumn(right), .nullSafe = nullSafe});
        }
        return keys;
    }

    JoinStep& join_;
    const FunctionContext& context_;
    Side left_;
    Side right_;
};

}  // namespace

void findJoinKeys(PlanPtr& plan, const FunctionContext& context) {
    forEachStep<JoinStep>(plan,
                          [&](JoinStep& join, PlanPtr& /*place*/) { KeyFinder(join, context).moveEqualitiesToKeys(); });
}

}  // namespace millrace
