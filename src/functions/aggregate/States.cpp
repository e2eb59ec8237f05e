// Aggregate states as values: the combinators that make and merge them, and the scalar functions that run aggregates.

#include "columns/ColumnOperations.h"
#include "columns/WrappingAccumulator.h"
#include "columns/text/ValueText.h"
#include "functions/aggregate/ArrayCombinators.h"
#include "sql/Parser.h"

namespace millrace {
namespace {

/// An aggregate as a type's name or a string spells it: `quantiles(0.5, 0.9)`.
struct SpelledAggregate {
    std::string name;
    Exprs parameters;
};

ExprPtr parameterValue(const ast::Expression& node, const FunctionContext& context) {
    using enum ast::Expression::Kind;
    if (node.is(String)) return makeConstant(TypeId::String, Value(node.text));
    if (node.is(Null)) return makeConstant(DataType::null(), Value());
    if (node.is(Bool)) return makeConstant(TypeId::Bool, Value(node.text == "true"));
    if (node.is(Number)) {
        TypeId type = node.text.starts_with('-') ? TypeId::Int64 : TypeId::UInt64;
        if (node.text.find_first_of(".en") != std::string::npos) type = TypeId::Float64;
        // A positive number that Int64 holds has a common type with negative ones in an array.
        if (type == TypeId::UInt64 && node.text.size() <= std::numeric_limits<Int32>::digits10) type = TypeId::UInt32;
        return castTo(makeConstant(TypeId::String, Value(node.text)), type, context);
    }
    if (!node.isCall("array") && !node.isCall("tuple")) {
        fail(ErrorCode::BAD_ARGUMENTS, "The parameters in the name of an aggregate function must be literals");
    }
    Exprs elements;
    for (const ast::ExpressionPtr& element : node.arguments) elements.push_back(parameterValue(*element, context));
    return callFunction(node.text, std::move(elements), context);
}

SpelledAggregate parseAggregate(std::string_view text, const FunctionContext& context) {
    const size_t open = std::min(text.find('('), text.size());
    SpelledAggregate spelled{.name = std::string(text.substr(0, open))};
    if (open == text.size()) return spelled;
    const ast::ExpressionPtr list = parseExpression(fmt::format("tuple{}", text.substr(open)));
    for (const ast::ExpressionPtr& parameter : list->arguments)
        spelled.parameters.push_back(parameterValue(*parameter, context));
    return spelled;
}

AggregateFunctionPtr bindSpelled(std::string_view text, const DataTypes& types, const FunctionContext& context) {
    SpelledAggregate spelled = parseAggregate(text, context);
    return bindAggregateToTypes(spelled.name, std::move(spelled.parameters), types, context);
}

/// The name with no alias in it.
std::string canonicalName(std::string_view name) {
    const AggregateRegistry& registry = AggregateRegistry::instance();
    if (const CombinatorDefinition* last = registry.lastCombinator(name)) {
        return canonicalName(name.substr(0, name.size() - last->suffix.size())).append(last->suffix);
    }
    const AggregateDefinition* definition = registry.find(name);
    return std::string(definition != nullptr ? definition->name : name);
}

std::string spell(std::string_view name, const Exprs& parameters) {
    std::vector<std::string> texts;
    for (const ExprPtr& parameter : parameters) texts.push_back(valueText(*parameter->constant, 0, parameter->type));
    return texts.empty() ? canonicalName(name) : fmt::format("{}({})", canonicalName(name), fmt::join(texts, ", "));
}

class StateResults final : public WrappingAccumulator {
public:
    using WrappingAccumulator::WrappingAccumulator;
    ColumnPtr results(Rows groups) override { return serializeStates(inner(), groups); }
};

class StateMerger final : public WrappingAccumulator {
public:
    using WrappingAccumulator::WrappingAccumulator;
    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        inner().mergeStored(*arguments[0], firstRow, groups);
    }
    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        Accumulator::addToGroup(arguments, firstRow, rows, group);  // NOLINT(bugprone-parent-virtual-call)
    }
};

template <class Wrapper>
AggregateFunction wrap(const AggregateFunctionPtr& inner, const DataType& resultType) {
    return {.resultType = resultType,
            .makeAccumulator = [inner] { return AccumulatorPtr(new Wrapper(*inner)); },
            .smallStates = inner->smallStates,
            .dependsOnOrder = inner->dependsOnOrder};
}

BoundAggregate bindState(AggregateBinding& call, std::string_view inner) {
    const BoundAggregate bound = bindAggregate(inner, call.parameters(), call.arguments(), call.context());
    const CombinatorDefinition* last = AggregateRegistry::instance().lastCombinator(inner);
    const DataType type = last != nullptr && last->suffix == "Merge"
                              ? call.type(0)
                              : DataType::aggregateState(spell(inner, call.parameters()), call.types());
    return call.returns(wrap<StateResults>(bound.function, type), bound.arguments);
}

/// Functions of one kind have the same states, as one quantile and many do.
std::string stateKind(std::string_view name) {
    std::string kind = canonicalName(name);
    if (kind.starts_with("quantiles")) kind.erase(std::string_view("quantile").size(), 1);
    return kind;
}

BoundAggregate bindMerge(AggregateBinding& call, std::string_view inner) {
    if (call.size() != 1)
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Aggregate function {} takes one state", call.name());
    const DataType type = call.type(0);
    call.require(0, type.is(TypeId::AggregateFunction), "the state of an aggregate function");
    const SpelledAggregate state = parseAggregate(type.aggregateName(), call.context());
    call.require(0, stateKind(state.name) == stateKind(inner), fmt::format("a state of {}", inner));

    // Levels are not part of a quantile's state. Any other parameter is.
    const bool choosesLevels = stateKind(inner).starts_with("quantile");
    if (!choosesLevels && !call.parameters().empty()) {
        call.require(0, spell(inner, call.parameters()) == spell(inner, state.parameters),
                     "a state with the same parameters");
    }
    const bool ownParameters =
        !call.parameters().empty() || (choosesLevels && canonicalName(inner) == stateKind(inner));
    const auto function = bindAggregateToTypes(inner, ownParameters ? call.parameters() : state.parameters,
                                               type.children(), call.context());
    return call.returns(wrap<StateMerger>(function, function->resultType));
}

BoundAggregate bindSimpleState(AggregateBinding& call, std::string_view inner) {
    const BoundAggregate bound = bindAggregate(inner, call.parameters(), call.arguments(), call.context());
    const DataType type = bound.function->resultType.simpleAggregate(spell(inner, call.parameters()));
    return call.returns(wrap<WrappingAccumulator>(bound.function, type), bound.arguments);
}

/// A kernel that aggregates each row on its own.
Kernel groupPerRow(const AggregateFunction& function, size_t firstArgument) {
    return [function, firstArgument](const KernelInput& input) {
        const PodVector<UInt32> groups = consecutive(input.rows);
        const AccumulatorPtr accumulator = function.makeAccumulator();
        accumulator->resize(input.rows);
        accumulator->add(aggregateArguments({input.columns.begin() + firstArgument, input.columns.end()}), 0, groups);
        return accumulator->results(groups);
    };
}

ExprPtr finalize(Call& call) {
    const DataType type = call.type(0);
    call.require(0, type.is(TypeId::AggregateFunction), "the state of an aggregate function");
    const auto function = bindSpelled(type.aggregateName(), type.children(), call.context());
    return call.returns(function->resultType, groupPerRow(wrap<StateMerger>(function, function->resultType), 0));
}

ExprPtr initialize(Call& call) {
    const DataTypes types = call.types();
    const auto function = bindSpelled(call.constantString(0), {types.begin() + 1, types.end()}, call.context());
    return call.returns(function->resultType, groupPerRow(*function, 1));
}

ExprPtr reduce(Call& call) {
    const auto function = bindSpelled(call.constantString(0), elementTypes(call, 1), call.context());
    return call.returns(function->resultType, groupPerRow(overElements(*function), 1));
}

ExprPtr reduceInRanges(Call& call) {
    const auto function = bindSpelled(call.constantString(0), elementTypes(call, 2), call.context());
    call.cast(1, DataType::array(DataType::tuple({TypeId::Int64, TypeId::UInt64})));
    return call.returns(DataType::array(function->resultType), [function](const KernelInput& input) {
        const ColumnPtr ranges = input.flat(1);
        const auto starts = ranges->elements()->children()[0]->values<Int64>();
        const auto lengths = ranges->elements()->children()[1]->values<UInt64>();
        const ColumnPtr model = input.flat(2);
        Columns elements;
        for (size_t index = 2; index < input.size(); ++index) {
            const ColumnPtr array = input.flat(index);
            if (!std::ranges::equal(array->offsets(), model->offsets())) {
                fail(ErrorCode::SIZES_OF_ARRAYS_DONT_MATCH, "The arrays given to arrayReduceInRanges differ in size");
            }
            elements.push_back(array->elements());
        }

        const AccumulatorPtr accumulator = function->makeAccumulator();
        accumulator->resize(starts.size());
        const PodVector<UInt32> rows = parentRows(*ranges);
        for (size_t range = 0; range < starts.size(); ++range) {
            const UInt64 first = model->offsets()[rows[range]];
            const UInt64 size = model->offsets()[rows[range] + 1] - first;
            const UInt64 skipped = starts[range] > 0 ? starts[range] - 1 : size + starts[range];
            if (skipped >= size || lengths[range] == 0) continue;
            accumulator->addToGroup(elements, first + skipped, std::min(lengths[range], size - skipped), range);
        }
        return Column::array(ranges->offsetsBuffer(), accumulator->results(consecutive(starts.size())));
    });
}

void defineCombinators(AggregateRegistry& registry) {
    registry.addCombinator({"State", "Gives the function's state, to be stored and merged later.",
                            "finalizeAggregation(avgState(number)) => 2", bindState});
    registry.addCombinator({"Merge", "Takes states, and gives the result for all of their rows.",
                            "sumMerge(initializeAggregation('sumState', number)) => 10", bindMerge});
    registry.addCombinator({"SimpleState", "Gives the result as a SimpleAggregateFunction.",
                            "toTypeName(maxSimpleState(number)) => SimpleAggregateFunction(max, UInt64)",
                            bindSimpleState});
}

void defineFunctions(FunctionRegistry& registry) {
    registry.add({"finalizeAggregation",
                  "state",
                  "The result of an aggregate function, from its state.",
                  "finalizeAggregation(arrayReduce('maxState', [1, 2])) => 2",
                  {1},
                  finalize});
    registry.add({"initializeAggregation",
                  "function, x, ...",
                  "An aggregate function over one row.",
                  "initializeAggregation('groupArray', 7) => [7]",
                  {2, kAny},
                  initialize,
                  Nulls::Handle});
    registry.add({"arrayReduce",
                  "function, array, ...",
                  "An aggregate function over the elements of arrays.",
                  "arrayReduce('quantileExact(0.5)', [1, 9, 4]) => 4",
                  {2, kAny},
                  reduce});
    registry.add({"arrayReduceInRanges",
                  "function, ranges, array, ...",
                  "An aggregate function over each (start, length) range of arrays.",
                  "arrayReduceInRanges('sum', [(1, 2), (2, 2)], [1, 2, 3]) => [3,5]",
                  {3, kAny},
                  reduceInRanges});
}

const AggregateFamily kCombinators("States", defineCombinators);
const FunctionFamily kFunctions("Aggregate states", defineFunctions);

}  // namespace
}  // namespace millrace
