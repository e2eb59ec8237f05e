#include "base/Suggestions.h"
#include "functions/scalar/containers/Arrays.h"

namespace millrace {
namespace {

/// `index` counts from 0.
ExprPtr elementOf(const ExprPtr& tuple, size_t index) {
    const auto kernel = [index](const KernelInput& input) {
        const Column& tuples = input[0];
        if (tuples.isFlat()) return tuples.children()[index];
        const ColumnPtr& values = tuples.dictionary()->children()[index];
        return tuples.isCoded() ? Column::coded(tuples.dataBuffer(), values) : Column::constant(values, input.rows);
    };
    const DataType& type = tuple->type.children()[index];
    return callStep({.name = "tupleElement", .kernel = kernel, .acceptsCodes = true, .cost = 0.01F},
                    tuple->type.isNullable() ? type.nullable() : type,
                    {tuple, makeConstant(TypeId::UInt32, index + 1)});
}

Exprs requireTuple(const Call& call, size_t index) {
    call.require(index, call[index]->type.isTuple(), "a tuple");
    return tupleElements(call, call[index]);
}

std::vector<std::string> namesOf(const DataType& tuple) {
    std::vector<std::string> names = tuple.elementNames();
    while (names.size() < tuple.children().size()) names.push_back(std::to_string(names.size() + 1));
    return names;
}

ExprPtr bindTuple(Call& call) {
    DataTypes types;
    for (const ExprPtr& argument : call.arguments()) types.push_back(argument->type);
    return call.returns(DataType::tuple(std::move(types)),
                        [](const KernelInput& input) { return Column::tuple(input.columns, input.rows); });
}

ExprPtr bindElement(Call& call) {
    if (call[0]->type.isNull()) return call[0];
    if (call.type(0).isArray()) {
        if (call.size() == 3) {
            DataType tuple = call.type(0);
            while (tuple.isArray()) tuple = DataType(tuple.element());
            if (call.apply("tupleElement", {makeColumn({.type = tuple}), call[1], call[2]}) == call[2]) return call[2];
        }
        return mapElements(call, {call[0]},
                           [&](const Exprs& element) { return call.apply("tupleElement", {element[0], call[1]}); });
    }
    call.require(0, call[0]->type.isTuple(), "a tuple");
    const Int64 size = std::ssize(call[0]->type.children());
    if (call.type(1).isText()) {
        const std::string name = call.constantString(1);
        const std::vector<std::string> names = namesOf(call.type(0));
        if (const auto found = std::ranges::find(names, name); found != names.end()) {
            return elementOf(call[0], found - names.begin());
        }
        if (call.size() == 3) return call[2];
        fail(ErrorCode::BAD_ARGUMENTS, "{} has no element named {}{}", call.type(0), name,
             didYouMean(name, std::vector<std::string_view>(names.begin(), names.end())));
    }
    const Int64 position = call.constantInteger(1);
    if (position != 0 && position >= -size && position <= size) {
        return elementOf(call[0], position > 0 ? position - 1 : size + position);
    }
    if (call.size() == 3) return call[2];
    fail(ErrorCode::NOT_FOUND_COLUMN_IN_BLOCK, "{} has no element {}", call.type(0), position);
}

/// A function of the two tuples' elements in each place.
Exprs pairwise(const Call& call, std::string_view function) {
    Exprs results = requireTuple(call, 0);
    const Exprs right = requireTuple(call, 1);
    call.require(1, results.size() == right.size(), "a tuple as long as the first");
    for (size_t i = 0; i < results.size(); ++i) results[i] = call.apply(function, {results[i], right[i]});
    return results;
}

/// A function of each element of the tuple and of any further arguments.
ExprPtr bindEachElement(const Call& call, std::string_view function) {
    Exprs results = requireTuple(call, 0);
    Exprs arguments = call.arguments();
    for (ExprPtr& result : results) {
        arguments.front() = result;
        result = call.apply(function, arguments);
    }
    return call.apply("tuple", std::move(results));
}

void defineArithmetic(FunctionRegistry& registry) {
    struct Operation {
        std::string_view suffix;
        std::string_view function;
        std::string_view result;
        std::string_view alias;
    };
    for (const Operation& operation :
         {Operation{"Plus", "plus", "(9,6)", " vectorSum"}, Operation{"Minus", "minus", "(5,2)", " vectorDifference"},
          Operation{"Multiply", "multiply", "(14,8)"}, Operation{"Divide", "divide", "(3.5,2)"},
          Operation{"IntDiv", "intDiv", "(3,2)"}, Operation{"IntDivOrZero", "intDivOrZero", "(3,2)"},
          Operation{"Modulo", "modulo", "(1,0)"}}) {
        const auto& [suffix, function, result, alias] = operation;
        registry.add({registry.keep(fmt::format("tuple{}{}", suffix, alias)),
                      "a, b",
                      registry.keep(fmt::format("Applies {} to two tuples, place by place.", function)),
                      registry.keep(fmt::format("tuple{}((7, 4), (2, 2)) => {}", suffix, result)),
                      {2},
                      [function](Call& call) { return call.apply("tuple", pairwise(call, function)); }});
        if (!alias.empty()) continue;
        registry.add({registry.keep(fmt::format("tuple{}ByNumber", suffix)),
                      "tuple, x",
                      registry.keep(fmt::format("Applies {} to each element and a number.", function)),
                      registry.keep(fmt::format("tuple{}ByNumber((7, 4), 2) => {}", suffix, result)),
                      {2},
                      [function](Call& call) { return bindEachElement(call, function); }});
    }
    registry.add(
        {"tupleNegate", "tuple", "Negates each element.", "tupleNegate((1, -2)) => (-1,2)", {1}, [](Call& call) {
             return bindEachElement(call, "negate");
         }});
    registry.add(
        {"tupleHammingDistance",
         "a, b",
         "In how many places two tuples differ.",
         "tupleHammingDistance((1, 2), (1, 3)) => 1",
         {2},
         [](Call& call) {
             const auto plus = [&](const ExprPtr& a, const ExprPtr& b) { return call.apply("plus", {a, b}); };
             return std::ranges::fold_left_first(pairwise(call, "notEquals"), plus).value_or(unsignedLiteral(0));
         }});
}

void define(FunctionRegistry& registry) {
    registry.add({"tuple",
                  "x...",
                  "Makes a tuple of its arguments, as (x, ...) does.",
                  "tuple(1, 'a') => (1,'a')",
                  {0, kAny},
                  bindTuple,
                  Nulls::Handle});
    registry.add({"tupleElement",
                  "tuple, position or name[, default]",
                  "One element of a tuple, or of each in an array.",
                  "(1, 'a').2 => a",
                  {2, 3},
                  bindElement,
                  Nulls::Handle});
    registry.add({"tupleConcat",
                  "tuple...",
                  "The elements of all the tuples.",
                  "tupleConcat((1, 2), tuple(3)) => (1,2,3)",
                  {1, kAny},
                  [](Call& call) {
                      Exprs elements;
                      for (size_t i = 0; i < call.size(); ++i) elements.append_range(requireTuple(call, i));
                      return call.apply("tuple", std::move(elements));
                  }});
    registry.add({"tupleNames",
                  "tuple",
                  "The names of the elements, or their positions.",
                  "tupleNames((5, 6)) => ['1','2']",
                  {1},
                  [](Call& call) {
                      requireTuple(call, 0);
                      const std::vector<std::string> names = namesOf(call.type(0));
                      return makeConstant(DataType::array(TypeId::String), Value::List(names.begin(), names.end()));
                  }});
    registry.add({"tupleToNameValuePairs",
                  "tuple",
                  "The name and the value of each element.",
                  "tupleToNameValuePairs((5, 6)) => [('1',5),('2',6)]",
                  {1},
                  [](Call& call) {
                      return call.apply("arrayZip", {call.apply("tupleNames", {call[0]}),
                                                     call.apply("array", requireTuple(call, 0))});
                  }});
    defineArithmetic(registry);
}

const FunctionFamily kFamily("Tuples", define);

}  // namespace
}  // namespace millrace
