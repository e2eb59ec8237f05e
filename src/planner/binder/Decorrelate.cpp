#include "planner/binder/BoundSelect.h"
#include "planner/steps/DistinctStep.h"

/// A correlated subquery is computed for all outer rows at once, and then joined to them. There are two ways.
///
/// If only WHERE reads outer columns, those conditions are lifted into the join. Where the subquery aggregates, limits
/// or ranks its rows, each must be an equality, and its inner side keeps the rows of different outer rows apart.
///
/// Otherwise the subquery's rows are joined to the domain: the distinct values that the outer columns take. The
/// domain's columns then stand in for the outer ones, and keep the rows apart.
namespace millrace::binder {
namespace {

enum class Reads : UInt8 { Inner, Outer, Both };

class Decorrelator {
public:
    Decorrelator(BoundSelect& select, PlanBuilder& builder, Block& block)
        : select_(select), builder_(builder), block_(block) {
        for (const Block::OuterColumn& outer : block.outerColumns) outer_.insert(outer.field.id);
    }

    Correlation run() {
        select_.where.append_range(select_.from.conditions);
        if (readsOuterBeyondWhere() ||
            !std::ranges::all_of(select_.where, [&](const ExprPtr& condition) { return canLift(condition); })) {
            return joinDomains();
        }
        return liftConditions();
    }

private:
    Reads reads(const ExprPtr& expr) const {
        const ColumnSet columns = columnsOf(expr);
        const auto count = std::ranges::count_if(columns, [&](ColumnId column) { return outer_.contains(column); });
        if (count == 0) return Reads::Inner;
        return count == std::ssize(columns) ? Reads::Outer : Reads::Both;
    }

    bool readsOuterBeyondWhere() const {
        Exprs exprs = select_.qualify;
        exprs.append_range(select_.limitBy);
        // What follows an aggregation with no keys is computed after the join.
        if (!select_.isAggregation || !select_.keys.empty()) {
            exprs.append_range(select_.having);
            for (const Projection& result : select_.results) exprs.push_back(result.expr);
        }
        for (const Projection& key : select_.keys) exprs.push_back(key.expr);
        for (const OrderKey& key : select_.orderBy) exprs.push_back(key.expr);

        const Postponed& postponed = block_.postponed;
        for (const PostponedAggregate& call : postponed.aggregates) exprs.append_range(call.arguments);
        for (const PostponedArrayJoin& call : postponed.arrayJoins) exprs.push_back(call.array);
        for (const PostponedSubquery& subquery : postponed.subqueries) exprs.append_range(subquery.conditions);
        for (const PostponedWindow& call : postponed.windows) {
            exprs.append_range(call.arguments);
            exprs.append_range(call.partitionBy);
            for (const OrderKey& key : call.orderBy) exprs.push_back(key.expr);
        }
        return std::ranges::any_of(exprs, [&](const ExprPtr& expr) { return reads(expr) != Reads::Inner; });
    }

    bool worksAcrossRows() const {
        return select_.isAggregation || select_.distinct || select_.limit.isSet() || select_.relativeLimit ||
               select_.limitPerGroup.isSet() || !block_.postponed.windows.empty();
    }

    /// For `inner = outer`, the position of the inner side.
    std::optional<size_t> innerSide(const ExprPtr& condition) const {
        if (condition->role() != Role::Equals) return std::nullopt;
        for (const size_t side : {size_t{0}, size_t{1}}) {
            if (reads(condition->arguments[side]) == Reads::Inner &&
                reads(condition->arguments[1 - side]) == Reads::Outer) {
                return side;
            }
        }
        return std::nullopt;
    }

    bool canLift(const ExprPtr& condition) const {
        if (reads(condition) != Reads::Both) return true;
        if (worksAcrossRows()) return innerSide(condition).has_value();
        const ColumnSet present = including(outer_, builder_.header());
        return std::ranges::includes(present, columnsOf(condition));
    }

    Correlation liftConditions() {
        Correlation correlation;
        Exprs inner;
        for (const ExprPtr& condition : std::exchange(select_.where, {})) {
            (reads(condition) == Reads::Inner ? inner : correlation.conditions).push_back(condition);
        }
        builder_.filter(inner);
        for (ExprPtr& condition : correlation.conditions) {
            const std::optional<size_t> side = innerSide(condition);
            if (!side || !worksAcrossRows()) continue;
            Exprs arguments = condition->arguments;
            builder_.partition.push_back(builder_.compute({arguments[*side]}).front());
            arguments[*side] = makeColumn(builder_.partition.back());
            condition = makeCall(condition->function, condition->type, std::move(arguments));
        }
        return correlation;
    }

    /// Reads the owner's FROM clause a second time, for the values of those of its columns that this block reads.
    void joinDomain(Block& owner, Correlation& correlation) {
        if (owner.select == nullptr || !owner.groupingSets.empty()) refuse();
        Block copy(*owner.scope.parent, owner.nesting);
        declareSelect(*owner.select, copy);
        Relation rows = bindFrom(*owner.select, copy);
        if (!copy.outerColumns.empty() || copy.sources.columns().size() != owner.sources.columns().size()) refuse();

        Header values;
        Substitutions standIns;
        for (const auto& [field, columnOwner] : block_.outerColumns) {
            if (columnOwner != &owner) continue;
            const std::optional<size_t> position = owner.sources.positionOf(field.id);
            if (!position) refuse();
            values.push_back(copy.sources.columns()[*position].field);
            const ExprPtr standIn = standIns[field.id] = makeColumn(values.back());
            const std::string_view equals = field.type.isNullable() ? "isNotDistinctFrom" : "equals";
            correlation.conditions.push_back(block_.call(equals, {makeColumn(field), standIn}));
        }
        auto distinct =
            std::make_unique<DistinctStep>(std::make_unique<ExpressionStep>(std::move(rows.plan), passThrough(values)));
        distinct->keys = values;
        builder_.joinDomain(std::move(distinct), standIns);
    }

    Correlation joinDomains() {
        Correlation correlation;
        std::vector<Block*> owners;
        for (const Block::OuterColumn& outer : block_.outerColumns) {
            if (!std::ranges::contains(owners, outer.owner)) owners.push_back(outer.owner);
        }
        for (Block* owner : owners) joinDomain(*owner, correlation);
        return correlation;
    }

    [[noreturn]] static void refuse() {
        fail(ErrorCode::NOT_IMPLEMENTED,
             "Outside its WHERE clause, a subquery may read only plain columns of the outer query's tables");
    }

    BoundSelect& select_;
    PlanBuilder& builder_;
    Block& block_;
    ColumnSet outer_;
};

}  // namespace

Correlation decorrelate(BoundSelect& select, PlanBuilder& builder, Block& block) {
    return Decorrelator(select, builder, block).run();
}

}  // namespace millrace::binder
