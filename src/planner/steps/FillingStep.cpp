#include "planner/steps/FillingStep.h"

#include "columns/ColumnOperations.h"
#include "expression/Evaluator.h"
#include "expression/FunctionRegistry.h"
#include "pipeline/QueryPipelineBuilder.h"
#include "processors/fill/FillingTransform.h"

namespace millrace {
namespace {

using Mover = std::function<Value(const Value&)>;

/// Checks the clauses of one WITH FILL key, and turns them into values of that key.
class AxisBinder {
public:
    AxisBinder(const SortKey& key, const FunctionContext& context)
        : key_(key), type_(key.column.type.bare()), context_(context) {
        if (!type_.isNumber() && !type_.isTemporal()) refuse(fmt::format("its type is {}", type_));
    }

    FillAxis bind(const FillingStep::Fill& fill) const {
        const ExprPtr step = fill.step ? fill.step : makeConstant(TypeId::Int8, key_.descending ? -1 : 1);
        FillAxis axis{.key = key_, .from = position(fill.from), .to = position(fill.to), .next = mover(step, "STEP")};
        if (!type_.isFloat() && !step->type.is(TypeId::Interval)) axis.stride = distance(step).as<Int128>();
        if (fill.staleness) {
            if (fill.from) refuse("STALENESS cannot be used with FROM");
            axis.staleAt = mover(fill.staleness, "STALENESS");
        }
        if (!axis.from.isNull() && !fits(axis.from, type_)) refuse(fmt::format("FROM does not fit {}", type_));
        if (!axis.from.isNull() && !axis.to.isNull() && (key_.descending ? axis.from < axis.to : axis.to < axis.from)) {
            refuse("TO comes before FROM");
        }
        return axis;
    }

private:
    [[noreturn]] void refuse(std::string_view cause) const {
        fail(ErrorCode::INVALID_WITH_FILL_EXPRESSION, "Cannot fill {}: {}", key_.column.name, cause);
    }

    static bool fits(const Value& value, const DataType& type) {
        return type.isFloat() || valueAt(*constantColumn(type, value, 1), 0, type) == value;
    }

    Value valueAs(const ExprPtr& constant, const DataType& type) const {
        return valueAt(*evaluateConstant(castTo(constant, type, context_)), 0, type);
    }

    Value position(const ExprPtr& constant) const {
        if (!constant) return {};
        return type_.isTemporal() && !constant->type.isNumber() ? valueAs(constant, type_) : distance(constant);
    }

    /// A number, in the key's units.
    Value distance(const ExprPtr& constant) const {
        const bool isWhole = !type_.isFloat() && !type_.isDecimal() && !type_.is(TypeId::DateTime64);
        const bool isAmount = constant->type.isNumber() || constant->type.is(TypeId::DateTime64);
        if (!isAmount || constant->value().isNull() || (isWhole && !constant->type.isInteger())) {
            refuse(fmt::format("a value of type {} does not suit {}", constant->type, type_));
        }
        if (isWhole) return constant->value();
        return valueAs(constant, type_.isFloat() ? DataType(TypeId::Float64)
                                                 : DataType::decimal(DataType::kMaxDecimalDigits, type_.scale()));
    }

    Mover mover(const ExprPtr& constant, std::string_view clause) const {
        const bool isInterval = constant->type.is(TypeId::Interval) && type_.isTemporal();
        const Value amount = isInterval ? constant->value() : distance(constant);
        if (amount == 0 || amount.isNull() || amount.isNegative() != key_.descending) {
            refuse(fmt::format("{} must be {} zero", clause, key_.descending ? "below" : "above"));
        }
        if (isInterval) return intervalMover(constant);
        return [amount, type = type_](const Value& value) -> Value {
            if (type.isFloat()) return value.as<Float64>() + amount.as<Float64>();
            const Int128 sum = value.as<Int128>() + amount.as<Int128>();
            const Value moved = type.is(TypeId::UInt128) ? Value(static_cast<UInt128>(sum)) : Value(sum);
            return fits(moved, type) ? moved : Value();
        };
    }

    Mover intervalMover(const ExprPtr& interval) const {
        const Field time{.name = key_.column.name, .type = type_};
        const ExprPtr moved = castTo(callFunction("plus", {makeColumn(time), interval}, context_), type_, context_);
        return [evaluator = std::make_shared<Evaluator>(Header{time}, Exprs{moved}), type = type_](const Value& value) {
            return valueAt(*evaluator->evaluate({constantColumn(type, value, 1)}, 1).front(), 0, type);
        };
    }

    const SortKey& key_;
    DataType type_;
    const FunctionContext& context_;
};

}  // namespace

QueryPipelineBuilder FillingStep::updatePipeline(std::vector<QueryPipelineBuilder> pipelines,
                                                 const BuildContext& context) {
    Filling filling;
    if (context.functions.settings.flag("use_with_fill_by_sorting_prefix")) {
        filling.prefix.assign(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(fills.front().key));
    }
    for (const Fill& fill : fills) filling.axes.push_back(AxisBinder(order[fill.key], context.functions).bind(fill));
    for (const Interpolation& interpolation : interpolations) {
        filling.interpolated.push_back(interpolation.column);
        filling.interpolations.push_back(interpolation.expr);
    }
    QueryPipelineBuilder pipeline = std::move(pipelines.front());
    pipeline.addTransform(makeFillingTransform(pipeline.header(), std::move(filling), context.chunkRows));
    return pipeline;
}

}  // namespace millrace
