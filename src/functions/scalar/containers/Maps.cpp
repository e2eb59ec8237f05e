// A Map is laid out as an array of pairs, so most of these are array functions under another type.

#include "functions/scalar/containers/ElementLookup.h"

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
    if (call.size() % 2 != 0) {
        fail(ErrorCode::NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function map takes a value for each key");
    }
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
Binding matching(std::string_view function, size_t side) {
    return [=](Call& call) {
        call.require(0, call.type(0).isMap(), "a map");
        return applyToElements(call, function, {call[0]},
                               [&](const Exprs& entry) { return call.apply("like", {entry[side], call[1]}); });
    };
}

ExprPtr bindUpdate(Call& call) {
    for (size_t i = 0; i < call.size(); ++i) call.require(i, call.type(i).isMap(), "a map");
    const ExprPtr changed = positionsAmong(call, call.apply("mapKeys", {call[0]}), call.apply("mapKeys", {call[1]}));
    return call.apply("mapConcat", {dropElements(call, call[0], changed), call[1]});
}

/// The keys and the values of a Map, or of a tuple of two arrays.
Exprs sidesOf(const Call& call, const ExprPtr& argument) {
    if (argument->type.isMap()) return {call.apply("mapKeys", {argument}), call.apply("mapValues", {argument})};
    Exprs sides = argument->type.isTuple() ? tupleElements(call, argument) : Exprs();
    if (sides.size() != 2 || !sides[0]->type.isArray() || !sides[1]->type.isArray()) {
        fail(ErrorCode::ILLEGAL_TYPE_OF_ARGUMENT, "Function {} takes maps or pairs of arrays, not {}", call.name(),
             argument->type);
    }
    return sides;
}

/// Over arrays of keys, of the positions among those of some values' keys, and of the values.
template <class T>
ColumnPtr sumByPosition(const KernelInput& input) {
    const Columns arrays = flatten(input.columns);
    requireSameLengths(*arrays[1], *arrays[2], "a function of maps");
    const UInt32* positions = arrays[1]->elements()->values<UInt32>().data();
    const T* values = arrays[2]->elements()->values<T>().data();
    PodVector<T> sums(arrays[0]->elements()->size(), 0);
    for (size_t row = 0; row < input.rows; ++row) {
        const Extent own = extentAt(arrays[1]->offsets().data(), row);
        T* ofRow = sums.data() + arrays[0]->offsets()[row];
        for (UInt32 i = own.begin; i < own.end; ++i) ofRow[positions[i] - 1] += values[i];
    }
    return Column::array(arrays[0]->offsetsBuffer(), Column::fixed(std::move(sums)));
}

/// For each of `keys`, the sum of the values that have that key. It has all of their keys.
ExprPtr sumsFor(const Call& call, const ExprPtr& keys, const Exprs& sides) {
    const DataType sum = call.apply("arraySum", {sides[1]})->type;
    const auto integers = sum.width() == sizeof(Int64) ? sumByPosition<Int64> : sumByPosition<Int128>;
    const ExprPtr values = castTo(sides[1], DataType::array(sum), call.context());
    return callStep({.name = "sumByPosition", .kernel = sum.isFloat() ? sumByPosition<Float64> : integers},
                    values->type, {keys, positionsAmong(call, sides[0], keys), values});
}

ExprPtr bindCombine(Call& call, std::string_view operation) {
    std::vector<Exprs> operands;
    Exprs keys;
    for (const ExprPtr& argument : call.arguments()) {
        keys.push_back(operands.emplace_back(sidesOf(call, argument)).front());
    }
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

/// Over arrays of Int128 keys, arrays of values as long, and the first and last keys. Gives arrays of pairs. Of the
/// values of a key that repeats, it keeps the least.
ColumnPtr populateSeries(const KernelInput& input, const DataType& valueType) {
    const Columns flat = flatten(input.columns);
    const Int128* keys = flat[0]->elements()->values<Int128>().data();
    const Column& values = *flat[1]->elements();
    PodVector<UInt64> offsets(input.rows + 1, 0);
    PodVector<Int128> series(0);
    PodVector<UInt32> picks(0);
    for (size_t row = 0; row < input.rows; ++row) {
        const Extent own = extentAt(flat[0]->offsets().data(), row);
        const Int128 first = flat[2]->values<Int128>()[row];
        const Int128 count = own.size() == 0 ? 0 : std::max<Int128>(flat[3]->values<Int128>()[row] - first + 1, 0);
        checkElementCount(picks.size() + count);
        fillPadded(series.extend(count), count, first, 1);
        UInt32* ofRow = picks.extend(count);
        fillPadded(ofRow, count, kNoRow);
        for (UInt32 i = own.begin; i < own.end; ++i) {
            if (keys[i] - first >= count) continue;
            UInt32& pick = ofRow[keys[i] - first];
            if (pick == kNoRow || compareCells(values, i, values, pick, valueType) < 0) pick = i;
        }
        offsets[row + 1] = picks.size();
    }
    const Columns pairs{Column::fixed(std::move(series)), takeOrDefault(flat[1]->elements(), picks, valueType)};
    return Column::array(std::move(offsets), Column::tuple(pairs, picks.size()));
}

ExprPtr bindPopulateSeries(Call& call) {
    const bool isMap = call.type(0).isMap();
    const size_t given = isMap ? 1 : 2;
    if (call.size() < given || call.size() > given + 1) call.refuse(0, "a map or two arrays, and perhaps a last key");
    const ExprPtr map = isMap ? call[0] : call.apply("mapFromArrays", {call[0], call[1]});
    const DataType key = map->type.mapKey().plain();
    const DataType value = map->type.mapValue().plain();
    call.require(0, key.isInteger() && key.width() <= sizeof(Int64), "keys that are integers of at most 64 bits");
    const ExprPtr keys = call.apply("mapKeys", {map});
    const ExprPtr last = call.size() > given ? call.apply("accurateCast", {call[given], stringLiteral(key.name())})
                                             : call.apply("arrayMax", {keys});
    const auto wide = [&](const ExprPtr& bound) { return castTo(bound, TypeId::Int128, call.context()); };
    const Kernel kernel = [value](const KernelInput& input) { return populateSeries(input, value); };
    const ExprPtr filled = callStep({.name = "populateSeries", .kernel = kernel}, DataType::map(TypeId::Int128, value),
                                    {castTo(keys, DataType::array(TypeId::Int128), call.context()),
                                     call.apply("mapValues", {map}), wide(call.apply("arrayMin", {keys})), wide(last)});
    const ExprPtr series = castTo(call.apply("mapKeys", {filled}), DataType::array(key), call.context());
    return call.apply(isMap ? "mapFromArrays" : "tuple", {series, call.apply("mapValues", {filled})});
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
