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
Binding overMatches(std::string_view function, TypeId result) {
    return [=](Call& call) {
        if (call[0]->type.isNull()) return call[0];
        return castTo(call.apply(function, {matches(call)}), result, call.context());
    };
}

/// indexOf() over arrays and needles of T, a block of elements at a time.
template <class T>
ColumnPtr findIntegers(const KernelInput& input) {
    constexpr UInt32 kStep = std::min<size_t>(kPadding / sizeof(T), 32);
    using Block = T __attribute__((vector_size(kStep * sizeof(T))));
    using Mask = bool __attribute__((ext_vector_type(kStep)));
    const ArrayView arrays(input[0]);
    const ColumnPtr needles = input.flat(1);
    PodVector<UInt64> positions(input.rows);
    vectorized([arrays, elements = arrays.elements()->values<T>().data(), wanted = needles->values<T>().data(),
                out = std::span(positions)] {
        for (size_t row = 0; row < out.size(); ++row) {
            const Extent own = arrays[row];
            const auto firstFrom = [&](size_t start) -> size_t {
                Block block;
                std::memcpy(&block, elements + own.begin + start, sizeof(block));
                const Mask matches = __builtin_convertvector(block == wanted[row], Mask);
                UInt64 bits = 0;
                std::memcpy(&bits, &matches, sizeof(matches));
                return start + std::countr_zero(bits | (UInt64{1} << kStep));
            };
            // The first match, or a place at or past the end of the row.
            size_t index = firstFrom(0);
            for (size_t next = kStep; next < own.size() && index == next; next += kStep) index = firstFrom(next);
            out[row] = (index + 1) & -size_t{index < own.size()};
        }
    });
    return Column::fixed(std::move(positions));
}

/// indexOf() for integers of up to 64 bits that have a common type. Otherwise null.
ExprPtr indexOfInteger(const Call& call) {
    if (!call.type(0).isArray()) return nullptr;
    const auto isWord = [](const DataType& type) {
        return type.isInteger() && !type.isNullable() && type.width() <= sizeof(UInt64);
    };
    const DataType element = call.type(0).element();
    const DataType needle = call.type(1);
    if (!isWord(element) || !isWord(needle)) return nullptr;
    const DataType& wider = element.width() < needle.width() ? needle : element;
    const bool signsDiffer = element.isUnsigned() != needle.isUnsigned();
    if (signsDiffer && (wider.isUnsigned() || element.width() == needle.width())) return nullptr;
    constexpr std::array kByWidth{findIntegers<UInt8>, findIntegers<UInt16>, findIntegers<UInt32>,
                                  findIntegers<UInt64>};
    const DataType type = DataType::integer(!wider.isUnsigned(), wider.width());
    return callStep(
        {.name = "indexOf", .kernel = kByWidth[std::countr_zero(type.width())], .acceptsCodes = true, .cost = 3},
        TypeId::UInt64,
        {castTo(call[0], DataType::array(type), call.context()), castTo(call[1], type, call.context())});
}

ExprPtr bindIndexOf(Call& call) {
    const ExprPtr position = indexOfInteger(call);
    return position ? position : overMatches("arrayFirstIndex", TypeId::UInt64)(call);
}

ExprPtr bindHas(Call& call) {
    if (call.isConstant(0) && !call.isConstant(1) && call.type(0).isArray() &&
        call.type(0).element().bare().id() == call.type(1).id() && call.type(1).children().empty()) {
        return makeIn(call[1], call[0], {.nullsMatch = true}, call.context());
    }
    if (const ExprPtr position = indexOfInteger(call)) return call.apply("notEquals", {position, unsignedLiteral(0)});
    return overMatches("arrayExists", TypeId::UInt8)(call);
}

/// For each row, the element at a position that counts from 1 or back from -1, or kNoRow.
PodVector<UInt32> elementsAt(const Column& arrays, const Int64* positions) {
    PodVector<UInt32> picks(arrays.size());
    const auto pick = [positions, out = picks.data(), rows = picks.size()](auto extentOf) {
        for (size_t row = 0; row < rows; ++row) {
            const Extent own = extentOf(row);
            const UInt64 index = positions[row] + (positions[row] > 0 ? -1 : Int64{own.size()});
            out[row] = (own.begin + index) | (index < own.size() ? 0 : kNoRow);
        }
    };
    if (arrays.isFlat()) {
        vectorizedWidely(
            [pick, offsets = arrays.offsets().data()] { pick([=](size_t row) { return extentAt(offsets, row); }); });
    } else {
        pick([view = ArrayView(arrays)](size_t row) { return view[row]; });
    }
    return picks;
}

ExprPtr bindMapElement(const Call& call) {
    // A FixedString of another length is another key, though padding makes the two compare equal.
    const DataType key = call.type(0).mapKey();
    const bool cannotMatch =
        key.is(TypeId::FixedString) && call.type(1).is(TypeId::FixedString) && key.width() != call.type(1).width();
    const ExprPtr position =
        cannotMatch ? unsignedLiteral(0) : call.apply("indexOf", {call.apply("mapKeys", {call[0]}), call[1]});
    const ExprPtr value = call.apply(call.name(), {call.apply("mapValues", {call[0]}), position});
    return value->type.canBeNullable() ? nullWhereNull(call, call[1], value) : value;
}

ExprPtr bindElement(Call& call, bool orNull) {
    if (call.type(0).isMap()) return bindMapElement(call);
    DataType element = requireArray(call, 0);
    if (orNull) element = element.nullable();
    castToPosition(call, 1);
    const auto kernel = [element](const KernelInput& input) {
        const PodVector<UInt32> picks = elementsAt(input[0], input.flat(1)->values<Int64>().data());
        return takeOrDefault(ArrayView(input[0]).elements(), picks, element);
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
                  bindIndexOf,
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
                      requireArray(call, 0);
                      return dropElements(call, call[0], matches(call));
                  },
                  Nulls::Handle});
}

const FunctionFamily kFamily("Arrays", define);

}  // namespace
}  // namespace millrace
