#include "functions/scalar/In.h"
#include "functions/scalar/containers/Arrays.h"

namespace millrace {
namespace {

/// For each element of an array, whether it is the needle. NULL is NULL.
ExprPtr matches(const Call& call) {
    const ExprPtr array = call.type(0).isMap() ? call.apply("mapKeys", {call[0]}) : call[0];
    call.require(0, array->type.isArray(), "an array or a map");
    return mapElements(call, {array}, [&](const Exprs& element) {
        const bool seesNulls = element[0]->type.isNullable() || call[1]->type.isNullable();
        return call.apply(seesNulls ? "isNotDistinctFrom" : "equals", {element[0], call[1]});
    });
}

/// A function of an array and a needle, as a function of the array of matches.
std::function<ExprPtr(Call&)> overMatches(std::string_view function, TypeId result) {
    return [=](Call& call) {
        if (call[0]->type.isNull()) return call[0];
        return castTo(call.apply(function, {matches(call)}), result, call.context());
    };
}

ExprPtr bindHas(Call& call) {
    if (call.isConstant(0) && !call.isConstant(1) && call.type(0).isArray() &&
        call.type(0).element().bare().id() == call.type(1).id() && call.type(1).children().empty()) {
        return makeIn(call[1], call[0], {.nullsMatch = true}, call.context());
    }
    return overMatches("arrayExists", TypeId::UInt8)(call);
}

ExprPtr bindElement(Call& call, bool orNull) {
    if (call.type(0).isMap()) {
        // A FixedString of another length is another key, though padding makes the two compare equal.
        const DataType key = call.type(0).mapKey();
        const bool cannotMatch =
            key.is(TypeId::FixedString) && call.type(1).is(TypeId::FixedString) && key.width() != call.type(1).width();
        const ExprPtr position = cannotMatch ? makeConstant(TypeId::UInt8, Value(0))
                                             : call.apply("indexOf", {call.apply("mapKeys", {call[0]}), call[1]});
        ExprPtr value = call.apply(call.name(), {call.apply("mapValues", {call[0]}), position});
        if (!call[1]->type.isNullable() || !value->type.canBeNullable()) return value;
        return call.apply("if", {call.apply("isNull", {call[1]}), makeConstant(DataType::null(), Value()), value});
    }
    DataType element = requireArray(call, 0);
    if (orNull) element = element.nullable();
    castToPosition(call, 1);
    const auto kernel = [element](const KernelInput& input) {
        const ArrayView arrays(input[0]);
        const ColumnPtr positions = input.flat(1);
        const Int64* position = positions->values<Int64>().data();
        PodVector<UInt32> picks(input.rows);
        for (size_t row = 0; UInt32& pick : picks) {
            const Extent own = arrays[row];
            const UInt64 index = position[row] + (position[row] > 0 ? -1 : Int64{own.size()});
            pick = (own.begin + index) | (index < own.size() ? 0 : kNoRow);
            ++row;
        }
        return takeOrDefault(arrays.elements(), picks, element);
    };
    return call.returns(element, kernel, {.acceptsCodes = true, .cost = 3});
}

void define(FunctionRegistry& registry) {
    registry.add({"arrayElement",
                  "array, position",
                  "The element at a position, from 1 or back from -1, or a map's value for a key; else the default.",
                  "[10, 20][-1] => 20",
                  {2},
                  [](Call& call) { return bindElement(call, false); }});
    registry.add({"arrayElementOrNull",
                  "array, position",
                  "As arrayElement, with NULL for an element that is not there.",
                  "arrayElementOrNull([1], 2) => \\N",
                  {2},
                  [](Call& call) { return bindElement(call, true); }});
    registry.add({"has",
                  "array, x",
                  "Whether an array has an element, or a map a key.",
                  "has([1, NULL], NULL) => 1",
                  {2},
                  bindHas,
                  Nulls::Handle});
    registry.add({"indexOf indexOfAssumeSorted",
                  "array, x",
                  "The position of the first such element, or 0.",
                  "indexOf([5, 6], 6) => 2",
                  {2},
                  overMatches("arrayFirstIndex", TypeId::UInt64),
                  Nulls::Handle});
    registry.add({"countEqual",
                  "array, x",
                  "How many such elements there are.",
                  "countEqual([1, 2, 1], 1) => 2",
                  {2},
                  overMatches("arrayCount", TypeId::UInt64),
                  Nulls::Handle});
    registry.add({"arrayRemove array_remove*",
                  "array, x",
                  "The array without such elements.",
                  "arrayRemove([1, 2, 1], 1) => [2]",
                  {2},
                  [](Call& call) {
                      if (call[0]->type.isNull()) return call[0];
                      const Header parameters{{.name = "x", .type = requireArray(call, 0)},
                                              {.name = "found", .type = TypeId::UInt8}};
                      const ExprPtr found = castTo(matches(call), DataType::array(TypeId::UInt8), call.context());
                      const ExprPtr keeps = makeLambda(parameters, call.apply("not", {makeColumn(parameters[1])}));
                      return call.apply("arrayFilter", {keeps, call[0], found});
                  },
                  Nulls::Handle});
}

const FunctionFamily kFamily("Arrays", define);

}  // namespace
}  // namespace millrace
