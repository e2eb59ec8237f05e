// A Map is laid out as an array of pairs, so most of these are array functions under another type.

#include "functions/scalar/containers/Arrays.h"

namespace millrace {
namespace {

ExprPtr entriesOf(const Call& call, size_t index) {
    call.require(index, call.type(index).isMap(), "a map");
    return relabel(call[index], DataType::array(DataType::tuple(call[index]->type.element().children())));
}

ExprPtr mapOf(const ExprPtr& entries) {
    const DataType& entry = entries->type.element();
    if (!entry.isTuple() || entry.children().size() != 2) {
        fail(ErrorCode::BAD_ARGUMENTS, "A map is made of pairs of a key and a value, not of {}", entry);
    }
    return relabel(entries, DataType::map(entry.children()[0], entry.children()[1]));
}

ExprPtr bindFromArrays(Call& call) {
    Exprs arrays = call.arguments();
    DataTypes parts;
    for (size_t i = 0; i < arrays.size(); ++i) {
        if (arrays[i]->type.isMap()) arrays[i] = entriesOf(call, i);
        call.require(i, arrays[i]->type.isArray(), "an array");
        parts.push_back(arrays[i]->type.element().nullable(i == 1 && arrays[i]->type.element().isNullable()));
        arrays[i] = castTo(arrays[i], DataType::array(parts.back()), call.context());
    }
    return relabel(call.apply("arrayZip", std::move(arrays)), DataType::map(parts[0], parts[1]));
}

ExprPtr bindMap(Call& call) {
    if (call.size() % 2 != 0)
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function map takes a value for each key");
    std::array<Exprs, 2> sides;
    for (size_t i = 0; i < call.size(); ++i) sides[i % 2].push_back(call[i]);
    return call.apply("mapFromArrays", {call.apply("array", sides[0]), call.apply("array", sides[1])});
}

ExprPtr bindSide(Call& call, size_t side) {
    call.require(0, call.type(0).isMap(), "a map");
    return call.returns(DataType::array(call[0]->type.element().children()[side]),
                        [side](const KernelInput& input) {
                            const ColumnPtr maps = input.flat(0);
                            return Column::array(maps->offsetsBuffer(), maps->elements()->children()[side]);
                        },
                        {.cost = 0.01F});
}

/// A higher-order function over a map, whose lambda tests a key or a value against a LIKE pattern.
std::function<ExprPtr(Call&)> matching(std::string_view function, size_t side) {
    return [=](Call& call) {
        call.require(0, call.type(0).isMap(), "a map");
        const Header entry{{.name = "key", .type = call.type(0).mapKey()},
                           {.name = "value", .type = call.type(0).mapValue()}};
        return call.apply(function,
                          {makeLambda(entry, call.apply("like", {makeColumn(entry[side]), call[1]})), call[0]});
    };
}

ExprPtr bindUpdate(Call& call) {
    call.require(0, call.type(0).isMap(), "a map");
    const Header entry{{.name = "key", .type = call.type(0).mapKey()},
                       {.name = "value", .type = call.type(0).mapValue()}};
    const ExprPtr stays = call.apply("not", {call.apply("mapContains", {call[1], makeColumn(entry[0])})});
    return call.apply("mapConcat", {call.apply("mapFilter", {makeLambda(entry, stays), call[0]}), call[1]});
}

/// The keys and the values of a Map, or of a tuple of two arrays.
Exprs sidesOf(const Call& call, const ExprPtr& argument) {
    if (argument->type.isMap()) return {call.apply("mapKeys", {argument}), call.apply("mapValues", {argument})};
    Exprs sides = argument->type.isTuple() ? tupleElements(argument) : Exprs();
    if (sides.size() != 2 || !sides[0]->type.isArray() || !sides[1]->type.isArray()) {
        fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Function {} takes maps or pairs of arrays, not {}", call.name(),
             argument->type);
    }
    return sides;
}

/// For each of `wanted`, the sum of the values that have that key.
ExprPtr sumsFor(const Call& call, const ExprPtr& wanted, const Exprs& sides) {
    return mapElements(call, {wanted}, [&](const Exprs& key) {
        const ExprPtr own = mapElements(call, sides, [&](const Exprs& entry) {
            return call.apply(
                "if", {call.apply("equals", {entry[0], key[0]}), entry[1], makeConstant(entry[1]->type, Value())});
        });
        return call.apply("arraySum", {own});
    });
}

ExprPtr bindCombine(Call& call, std::string_view operation) {
    std::vector<Exprs> operands;
    Exprs keys;
    for (const ExprPtr& argument : call.arguments())
        keys.push_back(operands.emplace_back(sidesOf(call, argument)).front());
    const ExprPtr allKeys = call.apply("arraySort", {call.apply("arrayUnion", std::move(keys))});
    ExprPtr values = sumsFor(call, allKeys, operands.front());
    for (const Exprs& operand : std::span(operands).subspan(1)) {
        values = mapElements(call, {values, sumsFor(call, allKeys, operand)}, [&](const Exprs& pair) {
            const ExprPtr result = call.apply(operation, pair);
            return pair[0]->type == pair[1]->type ? castTo(result, pair[0]->type, call.context()) : result;
        });
    }
    return call.apply(call.type(0).isMap() ? "mapFromArrays" : "tuple", {allKeys, values});
}

ExprPtr bindPopulateSeries(Call& call) {
    const bool isMap = call.type(0).isMap();
    const size_t given = isMap ? 1 : 2;
    if (call.size() < given || call.size() > given + 1) call.refuse(0, "a map or two arrays, and perhaps a last key");
    const ExprPtr map = isMap ? call[0] : call.apply("mapFromArrays", {call[0], call[1]});
    call.require(0, map->type.mapKey().isInteger(), "keys that are integers");
    const ExprPtr keys = call.apply("mapKeys", {map});
    const ExprPtr first = call.apply("arrayMin", {keys});
    const ExprPtr last =
        castTo(call.size() > given ? call[given] : call.apply("arrayMax", {keys}), first->type, call.context());
    const ExprPtr none = call.apply("or", {call.apply("empty", {keys}), call.apply("less", {last, first})});
    const ExprPtr span = call.apply("plus", {call.apply("minus", {last, first}), makeConstant(TypeId::UInt8, 1)});
    const ExprPtr steps = call.apply("range", {call.apply("if", {none, makeConstant(span->type, Value(0)), span})});
    const ExprPtr series = mapElements(call, {steps}, [&](const Exprs& step) {
        return castTo(call.apply("plus", {first, step[0]}), first->type, call.context());
    });
    const ExprPtr values =
        mapElements(call, {series}, [&](const Exprs& key) { return call.apply("arrayElement", {map, key[0]}); });
    return call.apply(isMap ? "mapFromArrays" : "tuple", {series, values});
}

void define(FunctionRegistry& registry) {
    registry.add({"map",
                  "key, value, ...",
                  "Makes a map of its arguments.",
                  "map('a', 1) => {'a':1}",
                  {0, kAny},
                  bindMap,
                  Nulls::Handle});
    registry.add({"mapFromArrays MAP_FROM_ARRAYS",
                  "keys, values",
                  "Makes a map of two arrays.",
                  "mapFromArrays([1], [2]) => {1:2}",
                  {2},
                  bindFromArrays});
    registry.add({"mapKeys", "map", "The keys, as an array.", "mapKeys(map(1, 2)) => [1]", {1}, [](Call& call) {
                      return bindSide(call, 0);
                  }});
    registry.add({"mapValues", "map", "The values, as an array.", "mapValues(map(1, 2)) => [2]", {1}, [](Call& call) {
                      return bindSide(call, 1);
                  }});
    registry.add({"mapContainsKey mapContains",
                  "map, key",
                  "Whether a map has a key.",
                  "mapContainsKey(map(1, 2), 1) => 1",
                  {2},
                  [](Call& call) { return call.apply("has", {call.apply("mapKeys", {call[0]}), call[1]}); },
                  Nulls::Handle});
    registry.add({"mapContainsValue",
                  "map, value",
                  "Whether a map has a value.",
                  "mapContainsValue(map(1, 2), 1) => 0",
                  {2},
                  [](Call& call) { return call.apply("has", {call.apply("mapValues", {call[0]}), call[1]}); },
                  Nulls::Handle});
    registry.add({"mapContainsKeyLike",
                  "map, pattern",
                  "Whether any key is LIKE the pattern.",
                  "mapContainsKeyLike(map('ab', 1), 'a%') => 1",
                  {2},
                  matching("mapExists", 0)});
    registry.add({"mapContainsValueLike",
                  "map, pattern",
                  "Whether any value is LIKE the pattern.",
                  "mapContainsValueLike(map(1, 'ab'), 'b%') => 0",
                  {2},
                  matching("mapExists", 1)});
    registry.add({"mapExtractKeyLike",
                  "map, pattern",
                  "The entries whose key is LIKE the pattern.",
                  "mapExtractKeyLike(map('ab', 1, 'c', 2), 'a%') => {'ab':1}",
                  {2},
                  matching("mapFilter", 0)});
    registry.add({"mapExtractValueLike",
                  "map, pattern",
                  "The entries whose value is LIKE the pattern.",
                  "mapExtractValueLike(map(1, 'ab', 2, 'c'), 'c') => {2:'c'}",
                  {2},
                  matching("mapFilter", 1)});
    registry.add({"mapApply",
                  "lambda, map",
                  "The map of the pairs that the lambda gives for each entry.",
                  "mapApply((k, v) -> (k, v * 2), map(1, 2)) => {1:4}",
                  {2},
                  [](Call& call) { return mapOf(call.apply("arrayMap", call.arguments())); },
                  Nulls::Propagate,
                  elementParameters});
    registry.add({"mapConcat",
                  "map...",
                  "The entries of all the maps.",
                  "mapConcat(map(1, 2), map(3, 4)) => {1:2,3:4}",
                  {1, kAny},
                  [](Call& call) {
                      Exprs entries;
                      for (size_t i = 0; i < call.size(); ++i) entries.push_back(entriesOf(call, i));
                      return mapOf(call.apply("arrayConcat", std::move(entries)));
                  }});
    registry.add({"mapUpdate",
                  "map, changes",
                  "A map with the entries of another put in, in place of those with their keys.",
                  "mapUpdate(map(1, 2, 3, 4), map(1, 5)) => {3:4,1:5}",
                  {2},
                  bindUpdate});
    registry.add({"mapAdd",
                  "map...",
                  "Adds the values of equal keys, in maps or in pairs of arrays.",
                  "mapAdd(map(1, 2), map(1, 3)) => {1:5}",
                  {2, kAny},
                  [](Call& call) { return bindCombine(call, "plus"); }});
    registry.add({"mapSubtract",
                  "map...",
                  "Subtracts the values of equal keys.",
                  "mapSubtract(map(1, 5), map(1, 3)) => {1:2}",
                  {2, kAny},
                  [](Call& call) { return bindCombine(call, "minus"); }});
    registry.add({"mapPopulateSeries",
                  "map[, last]",
                  "Fills the gaps between integer keys with default values. It also takes two arrays.",
                  "mapPopulateSeries(map(1, 5, 3, 6)) => {1:5,2:0,3:6}",
                  {1, 3},
                  bindPopulateSeries});
}

const FunctionFamily kFamily("Maps", define);

}  // namespace
}  // namespace millrace
