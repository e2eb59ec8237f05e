// Binding of one aggregate call: the rules that all aggregate functions share.

#include "columns/ColumnOperations.h"
#include "columns/StateAccumulator.h"
#include "columns/WrappingAccumulator.h"
#include "expression/AggregateRegistry.h"
#include "expression/Evaluator.h"
#include "expression/FunctionNames.h"

namespace millrace {
namespace {

/// Any function of NULL.
struct NoValue {
    struct State {
        UInt8 unused = 0;
    };
    static void add(State& /*state*/) {}
    static void merge(State& /*state*/, const State& /*later*/) {}
    static void result(State& /*state*/, ColumnBuilder& out) { out.appendDefaults(); }
};

/// Computes a function's arguments from other columns.
class ConvertingAccumulator final : public WrappingAccumulator {
public:
    ConvertingAccumulator(const BoundAggregate& bound, const Header& input)
        : WrappingAccumulator(*bound.function), evaluator_(input, bound.arguments) {}

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        if (!groups.empty()) inner().add(convert(arguments, firstRow, groups.size()), 0, groups);
    }
    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        if (rows != 0) inner().addToGroup(convert(arguments, firstRow, rows), 0, rows, group);
    }

private:
    Columns convert(const Columns& arguments, size_t firstRow, size_t rows) {
        return aggregateArguments(evaluator_.evaluate(slice(arguments, firstRow, rows), rows));
    }

    Evaluator evaluator_;
};

DataTypes plainTypesOf(const Exprs& arguments) {
    DataTypes types;
    for (const ExprPtr& argument : arguments) types.push_back(argument->type.plain());
    return types;
}

void checkCount(std::string_view name, std::string_view what, size_t given, Arity arity) {
    if (given >= arity.least && given <= arity.most) return;
    fail(what == "parameters" && arity.most == 0 ? ErrorCode::AGGREGATE_FUNCTION_DOESNT_ALLOW_PARAMETERS
                                                 : ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
         "Aggregate function {} takes {} {}, but was given {}", name, describe(arity), what, given);
}

BoundAggregate bindFunction(const AggregateDefinition& definition, Exprs parameters, Exprs arguments,
                            const FunctionContext& context) {
    checkCount(definition.name, "arguments", arguments.size(), definition.arity);
    checkCount(definition.name, "parameters", parameters.size(), definition.parameters);
    const bool handlesNulls = definition.nulls == AggregateNulls::Handle;
    const FunctionDefinition asScalar{.nulls = handlesNulls ? Nulls::Handle : Nulls::Propagate,
                                      .name = definition.name};
    AggregateBinding call(asScalar, std::move(parameters), std::move(arguments), context);
    if (handlesNulls) return definition.bind(call);

    const bool givesNull = definition.nulls == AggregateNulls::Skip;
    if (givesNull && std::ranges::any_of(plainTypesOf(call.arguments()), &DataType::isNull)) {
        return call.returns(aggregateOf<NoValue>(DataType::null()));
    }
    BoundAggregate bound = definition.bind(call);
    const DataTypes types = plainTypesOf(bound.arguments);
    if (std::ranges::none_of(types, &DataType::isNullable)) return bound;
    if (const DataType result = bound.function->resultType.nullable(); givesNull && result.isNullable()) {
        bound.function = defaultIfEmpty(bound.function, result);
    }
    bound.function = skippingNulls(bound.function, types);
    return bound;
}

Value parameterOf(const AggregateBinding& call, size_t index, bool holds, std::string_view expected) {
    const ExprPtr& parameter = call.parameters()[index];
    if (!holds || parameter->value().isNull()) {
        fail(ErrorCode::BAD_ARGUMENTS, "Parameter {} of aggregate function {} must be {}, not {}", index + 1,
             call.name(), expected, describe(*parameter));
    }
    return parameter->value();
}

}  // namespace

AggregateBinding::AggregateBinding(const FunctionDefinition& definition, Exprs parameters, Exprs arguments,
                                   const FunctionContext& context)
    : Call(definition, std::move(arguments), context), parameters_(std::move(parameters)) {}

Float64 AggregateBinding::numberParameter(size_t index) const {
    const ExprPtr& parameter = parameters_[index];
    const Value number = parameterOf(*this, index, parameter->type.isNumber(), "a number");
    return number.as<Float64>() / std::pow(10.0, parameter->type.scale());
}

UInt64 AggregateBinding::unsignedParameter(size_t index) const {
    const ExprPtr& parameter = parameters_[index];
    const bool holds = parameter->type.isInteger() && !parameter->value().isNegative();
    return std::min(parameterOf(*this, index, holds, "an integer that is not negative"), Value(~UInt64{0}))
        .as<UInt64>();
}

std::string AggregateBinding::stringParameter(size_t index) const {
    return parameterOf(*this, index, parameters_[index]->type.isText(), "a string").string();
}

BoundAggregate AggregateBinding::returns(AggregateFunction function) const {
    return returns(std::move(function), arguments());
}

BoundAggregate AggregateBinding::returns(AggregateFunction function, Exprs arguments) const {
    function.name = name();
    function.argumentTypes = plainTypesOf(arguments);
    return {.function = std::make_shared<const AggregateFunction>(std::move(function)),
            .arguments = std::move(arguments)};
}

BoundAggregate bindAggregate(std::string_view name, Exprs parameters, Exprs arguments, const FunctionContext& context) {
    for (ExprPtr& parameter : parameters) {
        if (!parameter->isLambda() && columnsOf(parameter).empty()) {
            parameter = makeConstant(parameter->type, evaluateConstant(parameter));
        } else {
            fail(ErrorCode::BAD_ARGUMENTS, "The parameters of aggregate function {} must be constants", name);
        }
    }
    if (std::ranges::any_of(arguments, &Expr::isLambda)) {
        fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Aggregate function {} does not take a lambda", name);
    }
    const AggregateRegistry& registry = AggregateRegistry::instance();
    if (const AggregateDefinition* definition = registry.find(name)) {
        return bindFunction(*definition, std::move(parameters), std::move(arguments), context);
    }
    const CombinatorDefinition* combinator = registry.lastCombinator(name);
    if (!combinator) {
        fail(ErrorCode::UNKNOWN_AGGREGATE_FUNCTION, "Unknown aggregate function {}{}", name,
             registry.suggestionsFor(name));
    }
    const FunctionDefinition asScalar{.nulls = Nulls::Handle, .name = name};
    AggregateBinding call(asScalar, std::move(parameters), std::move(arguments), context);
    return combinator->bind(call, name.substr(0, name.size() - combinator->suffix.size()));
}

BoundAggregate bindQueryAggregate(std::string_view name, Exprs parameters, Exprs arguments,
                                  const FunctionContext& context) {
    std::string effective(name);
    if (context.settings.flag("aggregate_functions_null_for_empty") && !name.contains("OrNull")) {
        const AggregateDefinition* stem = AggregateRegistry::instance().findStem(name);
        // A state is not a value that could be NULL, so it is the state of the function that gives NULL.
        std::string_view function = name;
        for (const std::string_view suffix : {"State", "Merge"}) {
            if (function.ends_with(suffix)) function.remove_suffix(suffix.size());
        }
        if (stem && stem->nulls != AggregateNulls::SkipAndKeepType) effective.insert(function.size(), "OrNull");
    }
    return bindAggregate(effective, std::move(parameters), std::move(arguments), context);
}

AggregateFunctionPtr bindAggregateToTypes(std::string_view name, Exprs parameters, const DataTypes& types,
                                          const FunctionContext& context) {
    Header input;
    for (const DataType& type : types) input.push_back({.name = fmt::format("x{}", input.size() + 1), .type = type});
    const Exprs columns = makeColumns(input);
    const BoundAggregate bound = bindAggregate(name, std::move(parameters), columns, context);
    if (bound.arguments == columns) return bound.function;

    auto function = std::make_shared<AggregateFunction>(*bound.function);
    function->argumentTypes = plainTypesOf(columns);
    function->overDistinctRows = nullptr;
    function->makeAccumulator = [=] { return AccumulatorPtr(new ConvertingAccumulator(bound, input)); };
    return function;
}

}  // namespace millrace
