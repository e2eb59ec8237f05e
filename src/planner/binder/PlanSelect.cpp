#include "columns/Accumulator.h"
#include "planner/binder/BoundSelect.h"
#include "planner/steps/DistinctStep.h"
#include "planner/steps/LimitByStep.h"
#include "planner/steps/LimitStep.h"
#include "planner/steps/SortingStep.h"

namespace millrace::binder {
namespace {

Header withoutRepeats(Header columns) {
    ColumnSet seen;
    std::erase_if(columns, [&](const Field& column) { return !seen.insert(column.id).second; });
    return columns;
}

/// Turns the bound clauses of one SELECT into steps.
class SelectPlanner {
public:
    SelectPlanner(BoundSelect& select, Block& block)
        : select_(select), block_(block), builder_(std::move(select.from.plan), block) {}

    BoundQuery plan() {
        if (!block_.outerColumns.empty()) correlation_ = decorrelate(select_, builder_, block_);
        builder_.filter(select_.where);
        builder_.unnestArrays(false);
        if (select_.isAggregation) {
            aggregate();
            if (correlation_ && select_.keys.empty()) return finishOneRow();
        }
        builder_.filter(select_.having);

        addWindows();
        builder_.filter(select_.qualify);
        builder_.unnestArrays(true);
        computeEarlyResults();
        sortAndDeduplicate();
        if (!select_.fills.empty()) fill();
        if (select_.limitPerGroup.isSet()) limitBy(builder_.compute(select_.limitBy), select_.limitPerGroup);
        if (select_.limit.isSet()) limit();
        if (select_.relativeLimit) limitRelative(*select_.relativeLimit);
        return finish();
    }

private:
    /// `columns`, after those that keep the rows of different outer rows apart.
    Header partitioned(const Header& columns) const {
        Header all = builder_.partition;
        all.append_range(columns);
        return withoutRepeats(std::move(all));
    }

    Exprs resultExprs() const {
        Exprs exprs;
        for (const Projection& result : select_.results) exprs.push_back(result.expr);
        return exprs;
    }

    void aggregate() {
        if (correlation_ && (select_.withTotals || !select_.groupingSets.empty())) {
            fail(ErrorCode::NOT_IMPLEMENTED, "TOTALS and grouping sets are not supported in a correlated subquery");
        }
        builder_.define(select_.keys);
        Header keys;
        for (const Projection& key : select_.keys) keys.push_back(key.field);
        Exprs allArguments;
        for (const PostponedAggregate& call : block_.postponed.aggregates) allArguments.append_range(call.arguments);
        const Header arguments = builder_.compute(allArguments);

        auto& step = builder_.add<AggregatingStep>();
        std::vector<Projection> widened;
        auto next = arguments.begin();
        for (const PostponedAggregate& call : block_.postponed.aggregates) {
            Field result = call.result;
            if (result.type != call.function->resultType) {
                result = {.name = result.name, .type = call.function->resultType};
                widened.push_back({call.result, block_.cast(makeColumn(result), call.result.type)});
            }
            const auto first = std::exchange(next, next + std::ssize(call.arguments));
            step.aggregates.push_back({.function = call.function, .arguments = Header(first, next), .result = result});
        }
        step.keys = partitioned(keys);
        step.groupingSets = select_.groupingSets;
        step.groupingSetIndex = block_.groupingSetIndex;
        step.withTotals = select_.withTotals;
        step.emptyInputGivesRow = select_.groupingSets.empty() || !block_.select->groupingSets.empty();
        builder_.forgetComputed();
        if (step.withTotals && !select_.having.empty() && block_.settings().text("totals_mode") != "before_having") {
            step.totalsFilter = allOf(builder_.prepare(select_.having), block_.context());
            if (!isComputableFrom(step.totalsFilter, step.header())) {
                fail(ErrorCode::NOT_IMPLEMENTED, "With TOTALS, HAVING cannot hold arrayJoin or a correlated subquery");
            }
        }
        builder_.define(widened);
    }

    /// All at once, so that calls over one window share a step.
    void addWindows() {
        builder_.allowWindows();
        if (block_.postponed.windows.empty()) return;
        ColumnSet read;
        for (const ExprPtr& expr : resultExprs()) collectColumns(expr, read);
        for (const ExprPtr& expr : select_.qualify) collectColumns(expr, read);
        for (const OrderKey& key : select_.orderBy) collectColumns(key.expr, read);
        Exprs calls;
        for (const PostponedWindow& window : block_.postponed.windows) {
            if (read.contains(window.call.result.id)) calls.push_back(makeColumn(window.call.result));
        }
        builder_.prepare(calls);
    }

    /// Results are computed last if a limit will leave few rows. Those that depend on a row's place cannot wait.
    void computeEarlyResults() {
        if (!select_.fills.empty()) return computeFilledResults();
        Exprs early = resultExprs();
        builder_.prepare(early);
        if (select_.orderBy.empty() && !select_.limit.isSet() && !select_.limitPerGroup.isSet()) return;
        std::erase_if(early, [&](const ExprPtr& expr) {
            return expr->isConstant() || (expr->deterministic && select_.limit.count);
        });
        builder_.compute(early);
    }

    /// An added row has a default for each result, not the result of defaults.
    void computeFilledResults() {
        ColumnSet interpolated;
        for (const FillingStep::Interpolation& item : select_.interpolations) interpolated.insert(item.column.id);
        const Header columns = builder_.compute(resultExprs());
        Substitutions previous;
        std::vector<Projection> copies;
        for (size_t index = 0; index < columns.size(); ++index) {
            Projection& result = select_.results[index];
            for (OrderKey& key : select_.orderBy) {
                if (sameExpr(*key.expr, *result.expr)) key.expr = makeColumn(columns[index]);
            }
            if (interpolated.contains(result.field.id)) {
                copies.push_back({.field = result.field, .expr = makeColumn(columns[index])});
                result = {.field = {.name = result.field.name, .type = result.field.type},
                          .expr = makeColumn(result.field)};
            } else {
                result.expr = makeColumn(columns[index]);
                previous[result.field.id] = result.expr;
            }
        }
        builder_.define(copies);
        for (FillingStep::Interpolation& item : select_.interpolations) {
            item.expr = builder_.prepare(substitute(item.expr, previous));
        }
    }

    void sortAndDeduplicate() {
        const Header results = select_.distinct ? builder_.compute(resultExprs()) : Header();
        order_ = builder_.computeKeys(select_.orderBy);
        const ColumnSet resultIds = idsOf(results);
        // Duplicates go before the sort, unless the order decides which of them stays.
        const bool sortsByResults =
            std::ranges::all_of(order_, [&](const SortKey& key) { return resultIds.contains(key.column.id); });
        if (select_.distinct && sortsByResults) builder_.add<DistinctStep>().keys = partitioned(results);
        if (!order_.empty()) builder_.add<SortingStep>().keys = order_;
        if (select_.distinct && !sortsByResults) builder_.add<DistinctStep>().keys = partitioned(results);
    }

    void fill() {
        if (correlation_) fail(ErrorCode::NOT_IMPLEMENTED, "WITH FILL is not supported in a correlated subquery");
        auto& step = builder_.add<FillingStep>();
        step.order = order_;
        step.fills = select_.fills;
        step.interpolations = select_.interpolations;
    }

    void limitBy(const Header& keys, const BoundLimit& limit) {
        auto& step = builder_.add<LimitByStep>();
        step.keys = partitioned(keys);
        step.limit = limit.count.value_or(kAllRows - limit.offset);
        step.offset = limit.offset;
    }

    void limit() {
        if (!builder_.partition.empty()) {
            if (select_.withTies) {
                fail(ErrorCode::NOT_IMPLEMENTED, "WITH TIES is not supported in a correlated subquery");
            }
            return limitBy({}, select_.limit);
        }
        auto& step = builder_.add<LimitStep>();
        step.limit = select_.limit.count;
        step.offset = select_.limit.offset;
        if (!select_.withTies) return;
        for (const SortKey& key : order_) step.ties.push_back(key.column);
    }

    /// These limits depend on how many rows there are, so the rows are counted and numbered, and then filtered.
    void limitRelative(const BoundSelect::RelativeLimit& limit) {
        if (select_.withTies && limit.count < 0) {
            fail(ErrorCode::NOT_IMPLEMENTED, "WITH TIES is not supported with a negative LIMIT");
        }
        const ExprPtr total = builder_.addWindowOverAll("count");
        const ExprPtr rank = select_.withTies ? builder_.addWindowOverAll("rank", order_) : nullptr;
        const ExprPtr position = builder_.addWindowOverAll("row_number", order_);

        const auto rows = [&](Float64 amount) {
            const ExprPtr constant = makeConstant(TypeId::Float64, amount);
            return amount > 0 && amount < 1 ? block_.call("ceil", {block_.call("multiply", {total, constant})})
                                            : constant;
        };
        // The offset leaves the positions after `first` and up to `last`.
        const ExprPtr first = rows(std::max(limit.offset, 0.0));
        const ExprPtr last = block_.call("plus", {total, rows(std::min(limit.offset, 0.0))});
        Exprs conditions = {block_.call("greater", {position, first}), block_.call("lessOrEquals", {position, last})};
        if (limit.count) {
            const ExprPtr edge = block_.call("plus", {*limit.count < 0 ? last : first, rows(*limit.count)});
            conditions.push_back(
                block_.call(*limit.count < 0 ? "greater" : "lessOrEquals", {rank ? rank : position, edge}));
        }
        builder_.filter(conditions);
        if (!order_.empty()) builder_.add<SortingStep>().keys = order_;
    }

    BoundQuery finish() {
        BoundQuery query{.redefined = select_.redefined};
        const Exprs exprs = builder_.prepare(resultExprs());
        std::vector<Projection> outputs;
        ColumnSet passed;
        for (size_t index = 0; index < exprs.size(); ++index) {
            const ExprPtr& expr = exprs[index];
            Field field = select_.results[index].field;
            if (expr->isColumn() && passed.insert(expr->column).second) field.id = expr->column;
            const ExprPtr value = expr->isColumn() ? substitute(expr, block_.constants) : expr;
            if (value->isConstant()) query.constants[field.id] = value;
            query.columns.push_back(field);
            outputs.push_back({.field = field, .expr = expr});
        }
        if (correlation_) {
            ColumnSet read;
            for (const ExprPtr& condition : correlation_->conditions) collectColumns(condition, read);
            for (const Field& column : builder_.header()) {
                if (read.contains(column.id) && passed.insert(column.id).second) {
                    outputs.push_back({column, makeColumn(column)});
                }
            }
        }
        query.plan = std::make_unique<ExpressionStep>(builder_.release(), std::move(outputs));
        query.correlation = std::move(correlation_);
        return query;
    }

    BoundQuery finishOneRow() {
        Correlation::OneRow row{.results = resultExprs(), .isKept = allOf(select_.having, block_.context())};
        if (select_.limit.count == 0 || select_.limit.offset > 0) row.isKept = makeConstant(TypeId::UInt8, Value(0));
        ColumnSet available = block_.postponed.aggregateResults;
        for (const Block::OuterColumn& outer : block_.outerColumns) available.insert(outer.field.id);
        for (const Exprs* exprs : {&row.results, &select_.having}) {
            for (const ExprPtr& expr : *exprs) {
                if (std::ranges::includes(available, columnsOf(expr))) continue;
                fail(ErrorCode::NOT_AN_AGGREGATE, "{} is not computed from aggregates and outer columns alone",
                     describe(*expr));
            }
        }
        BoundQuery query{.plan = builder_.release(), .correlation = std::move(correlation_)};
        for (const Projection& result : select_.results) query.columns.push_back(result.field);
        query.correlation->oneRow = std::move(row);
        return query;
    }

    BoundSelect& select_;
    Block& block_;
    PlanBuilder builder_;
    std::optional<Correlation> correlation_;
    SortDescription order_;
};

}  // namespace

BoundQuery planSelect(BoundSelect select, Block& block) { return SelectPlanner(select, block).plan(); }

}  // namespace millrace::binder
