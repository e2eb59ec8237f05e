// Functions that ask which elements are equal. Most are functions of where each element first occurs in an array.

#include "columns/hash/KeyTable.h"
#include "functions/scalar/containers/ElementLookup.h"
#include "functions/scalar/containers/HigherOrder.h"

namespace millrace {
namespace {

/// Makes one array of several, whose elements are then compared as tuples.
DataType zipArguments(Call& call) {
    if (call.size() > 1) call.replace(0, call.apply("arrayZip", call.arguments()));
    return requireArray(call, 0);
}

/// For each element of a flat Array column, the first element of its row that equals it.
PodVector<UInt32> firstOccurrences(const ColumnPtr& arrays, const DataType& element) {
    PodVector<UInt32> firsts = ElementLookup({&arrays, 1}, element).positions(0, 0);
    PodVector<UInt32> rowStarts(firsts.size());
    const UInt64* offsets = arrays->offsets().data();
    for (size_t row = 0, rows = arrays->size(); row < rows; ++row) {
        fillPadded(rowStarts.data() + offsets[row], offsets[row + 1] - offsets[row], offsets[row] - 1);
    }
    std::ranges::transform(firsts, rowStarts, firsts.data(), std::plus<>());
    return firsts;
}

/// For each element of an array, whether no earlier one equals it.
ExprPtr areFirst(const ExprPtr& array) {
    const Kernel kernel = [element = array->type.plain().element()](const KernelInput& input) {
        const ColumnPtr arrays = input.flat(0);
        const PodVector<UInt32> firsts = firstOccurrences(arrays, element);
        PodVector<UInt8> flags(firsts.size());
        vectorized([in = firsts.data(), out = flags.data(), count = static_cast<UInt32>(firsts.size())] {
            for (UInt32 i = 0; i < count; ++i) out[i] = in[i] == i ? 1 : 0;
        });
        return Column::array(arrays->offsetsBuffer(), Column::fixed(std::move(flags)));
    };
    return callStep({.name = "areFirst", .kernel = kernel}, DataType::array(TypeId::UInt8), {array});
}

/// The first of each element, of those that meet the condition if there is one. It is given the element of each of
/// the `others`, which are arrays as long.
ExprPtr distinctElements(const Call& call, const ExprPtr& array, const Exprs& others = {},
                         const LambdaBody& condition = {}) {
    Exprs arrays{array, areFirst(array)};
    arrays.append_range(others);
    return applyToElements(call, "arrayFilter", arrays, [&](const Exprs& element) {
        if (!condition) return element[1];
        return call.apply("and", {element[1], condition(Exprs(element.begin() + 2, element.end()))});
    });
}

ExprPtr bindDistinct(Call& call) {
    const DataType element = requireArray(call, 0);
    const ExprPtr& array = call[0];
    if (!element.isNullable()) return distinctElements(call, array);
    const ExprPtr distinct =
        distinctElements(call, array, {array}, [&](const Exprs& own) { return call.apply("isNotNull", own); });
    const Kernel withoutNullable = [](const KernelInput& input) {
        const ColumnPtr arrays = input.flat(0);
        return Column::array(arrays->offsetsBuffer(), removeNullable(arrays->elements()));
    };
    return callStep({.name = "assumeNoNullElements", .kernel = withoutNullable},
                    DataType::array(element.nullable(false)), {distinct});
}

ExprPtr bindUniq(Call& call) {
    zipArguments(call);
    return call.apply("arrayCount", {areFirst(call[0])});
}

/// Numbers each element by how often it has come so far.
ColumnPtr countOccurrences(const Column& /*arrays*/, Rows firsts) {
    PodVector<UInt32> counts(firsts.size(), 0);
    PodVector<UInt32> numbers(firsts.size());
    std::ranges::transform(firsts, numbers.data(), [all = counts.data()](UInt32 first) { return ++all[first]; });
    return Column::fixed(std::move(numbers));
}

/// Numbers each element by when it first came.
ColumnPtr rankOccurrences(const Column& arrays, Rows firsts) {
    PodVector<UInt32> continues(firsts.size() + 1, ~UInt32{0});
    for (const UInt64 start : arrays.offsets()) continues[start] = 0;
    // Each place then becomes the number of distinct elements in its row so far.
    UInt32* distinct = continues.data();
    for (UInt32 i = 0, count = 0; i < firsts.size(); ++i) {
        distinct[i] = count = (count & distinct[i]) + (firsts[i] == i ? 1 : 0);
    }
    return take(Column::fixed(std::move(continues)), firsts);
}

Binding enumerating(ColumnPtr (*number)(const Column& arrays, Rows firsts)) {
    return [number](Call& call) {
        const DataType element = zipArguments(call);
        return call.returns(DataType::array(TypeId::UInt32), [=](const KernelInput& input) {
            const ColumnPtr arrays = input.flat(0);
            return Column::array(arrays->offsetsBuffer(), number(*arrays, firstOccurrences(arrays, element)));
        });
    };
}

/// For each element but the first, whether it differs from the one before it.
void flagChanges(const ColumnPtr& elements, const DataType& type, UInt8* out) {
    const auto compare = [out]<class T>(std::span<const T> keys) {
        std::ranges::transform(keys, keys.subspan(1), out, std::not_equal_to<>());
    };
    if (elements->layout() != Column::Layout::Fixed || !isIntegerWidth(elements->width())) {
        return compare(KeyTable({type}).insert({elements}, elements->size()));
    }
    dispatchWidth(elements->width(), [&]<class T>() { compare(elements->values<T>()); });
}

ExprPtr bindCompact(Call& call) {
    applyLambda(call);
    const DataType key = requireArray(call, 0);
    requireArray(call, 1);
    return call.returns(call.type(1), [key](const KernelInput& input) {
        const ColumnPtr keys = input.flat(0);
        PodVector<UInt8> differs(keys->elements()->size() + 1);
        if (differs.size() > 1) flagChanges(keys->elements(), key, differs.data() + 1);
        for (const UInt64 start : keys->offsets()) differs[start] = 1;
        differs.pop_back();
        return filterElements(*input.flat(1), differs);
    });
}

/// The distinct elements of an array that all of the `others` have, or with `inAll` false that some lack.
ExprPtr byMembership(const Call& call, const ExprPtr& array, std::span<const ExprPtr> others, bool inAll) {
    Exprs positions;
    for (const ExprPtr& other : others) positions.push_back(positionsAmong(call, array, other));
    return distinctElements(call, array, positions, [&](const Exprs& own) {
        Exprs found;
        for (const ExprPtr& position : own) found.push_back(call.apply("notEquals", {position, unsignedLiteral(0)}));
        const ExprPtr everywhere = found.empty() ? unsignedLiteral(1) : combineAll(call, "and", found);
        return inAll ? everywhere : call.apply("not", {everywhere});
    });
}

/// The common type of `types`, without the NULLs or the integers that only some of them can hold.
DataType sharedType(const DataType& common, const DataTypes& types) {
    const bool nullable = std::ranges::all_of(types, &DataType::isNullable);
    const auto isAlike = [&](const DataType& type) {
        return type.isInteger() && type.isUnsigned() == common.isUnsigned();
    };
    if (std::ranges::all_of(types, isAlike)) return std::ranges::min(types, {}, &DataType::width).nullable(nullable);
    if (!common.isArray() && !common.isTuple()) return common.nullable(nullable);
    DataTypes children = common.children();
    for (size_t i = 0; i < children.size(); ++i) {
        DataTypes given;
        for (const DataType& type : types) given.push_back(type.id() == common.id() ? type.children()[i] : type);
        children[i] = sharedType(children[i], given);
    }
    if (common.isArray()) return DataType::array(children[0]);
    return DataType::tuple(children, common.elementNames()).nullable(nullable);
}

ExprPtr bindIntersect(Call& call) {
    DataTypes types;
    for (size_t i = 0; i < call.size(); ++i) types.push_back(requireArray(call, i));
    if (std::ranges::contains(types, DataType())) return call.apply("array", {});
    const DataType element = unifyArrays(call);
    const ExprPtr shared = byMembership(call, call[0], std::span(call.arguments()).subspan(1), true);
    return castTo(shared, DataType::array(sharedType(element, types)), call.context());
}

ExprPtr bindUnion(Call& call) { return distinctElements(call, call.apply("arrayConcat", call.arguments())); }

ExprPtr bindSymmetricDifference(Call& call) {
    return byMembership(call, call.apply("arrayConcat", call.arguments()), call.arguments(), false);
}

ExprPtr bindExcept(Call& call) {
    requireArray(call, 0);
    requireArray(call, 1);
    return dropElements(call, call[0], positionsAmong(call, call[0], call[1]));
}

/// A `has` for each of a few constant integers or strings, which then need no keys. Otherwise none.
Exprs searchesFor(const Call& call, const ExprPtr& array, const ExprPtr& wanted) {
    constexpr size_t kFewElements = 3;
    const DataType element = wanted->type.element();
    if (!wanted->isConstant() || element.isNullable() || !(element.isInteger() || element.isString())) return {};
    const Column& elements = *wanted->constant->elements();
    Exprs searches;
    for (size_t i = 0; elements.size() <= kFewElements && i < elements.size(); ++i) {
        searches.push_back(call.apply("has", {array, makeConstant(element, valueAt(elements, i, element))}));
    }
    return searches;
}

ExprPtr bindHasAny(Call& call) {
    unifyArrays(call);
    // The elements of a constant are not looked up for every row.
    const ExprPtr varying = call[call.isConstant(0) ? 1 : 0];
    const ExprPtr other = call[call.isConstant(0) ? 0 : 1];
    if (const Exprs found = searchesFor(call, varying, other); !found.empty()) return combineAll(call, "or", found);
    return call.apply("arrayExists", {positionsAmong(call, varying, other)});
}

ExprPtr bindHasAll(Call& call) {
    unifyArrays(call);
    if (const Exprs found = searchesFor(call, call[0], call[1]); !found.empty()) return combineAll(call, "and", found);
    if (!call.isConstant(1)) return call.apply("arrayAll", {positionsAmong(call, call[1], call[0])});
    const ExprPtr shared = byMembership(call, call[0], {&call[1], 1}, true);
    return call.apply("equals", {call.apply("length", {shared}), call.apply("arrayUniq", {call[1]})});
}

ExprPtr bindHasSubstr(Call& call) {
    const DataType element = unifyArrays(call);
    return call.returns(TypeId::UInt8, [element](const KernelInput& input) {
        const ElementLookup lookup(input.columns, element);
        PodVector<UInt8> found(input.rows);
        for (size_t row = 0; row < input.rows; ++row) found[row] = static_cast<UInt8>(lookup.hasRun(row, 1, 0));
        return Column::fixed(std::move(found));
    });
}

/// As ClickHouse has it: an element that repeats counts once in the intersection, and each time in the union.
ExprPtr bindJaccardIndex(Call& call) {
    const auto lengthOf = [&](const ExprPtr& array) { return call.apply("length", {array}); };
    const ExprPtr shared = lengthOf(call.apply("arrayIntersect", call.arguments()));
    const ExprPtr all = call.apply("plus", {lengthOf(call[0]), lengthOf(call[1])});
    return call.apply("divide", {shared, call.apply("minus", {all, shared})});
}

void define(FunctionRegistry& registry) {
    registry.add({"arrayDistinct",
                  "array",
                  "The first of each element, without NULL.",
                  "arrayDistinct([2, 1, 2, NULL]) => [2,1]",
                  {1},
                  bindDistinct});
    registry.add({"arrayUniq",
                  "array...",
                  "How many distinct elements there are, or tuples of elements.",
                  "arrayUniq([1, 1, 2]) => 2",
                  {1, kAny},
                  bindUniq});
    registry.add({"arrayEnumerateUniq",
                  "array...",
                  "For each element, how many such there have been so far.",
                  "arrayEnumerateUniq([5, 6, 5]) => [1,1,2]",
                  {1, kAny},
                  enumerating(countOccurrences)});
    registry.add({"arrayEnumerateDense",
                  "array...",
                  "Numbers the distinct elements in the order in which they first come.",
                  "arrayEnumerateDense([5, 6, 5]) => [1,2,1]",
                  {1, kAny},
                  enumerating(rankOccurrences)});
    registry.add(higherOrder("arrayCompact", "Drops each element that repeats the one before it.",
                             "arrayCompact([1, 1, 2, 1]) => [1,2,1]", bindCompact));
    registry.add({"arrayIntersect",
                  "array...",
                  "The distinct elements that all the arrays have.",
                  "arrayIntersect([1, 2], [2, 3]) => [2]",
                  {1, kAny},
                  bindIntersect});
    registry.add({"arrayUnion",
                  "array...",
                  "The distinct elements that any of the arrays has.",
                  "arrayUnion([1, 2], [2, 3]) => [1,2,3]",
                  {1, kAny},
                  bindUnion});
    registry.add({"arraySymmetricDifference",
                  "array...",
                  "The distinct elements that not all of the arrays have.",
                  "arraySymmetricDifference([1, 2], [2, 3]) => [1,3]",
                  {1, kAny},
                  bindSymmetricDifference});
    registry.add({"arrayExcept",
                  "array, excluded",
                  "The elements that the second array lacks.",
                  "arrayExcept([1, 2, 1], [2]) => [1,1]",
                  {2},
                  bindExcept});
    registry.add({"hasAll",
                  "array, wanted",
                  "Whether an array has every element of another.",
                  "hasAll([1, 2], [2]) => 1",
                  {2},
                  bindHasAll});
    registry.add({"hasAny",
                  "array, wanted",
                  "Whether two arrays share an element.",
                  "hasAny([1, 2], [2, 3]) => 1",
                  {2},
                  bindHasAny});
    registry.add({"hasSubstr",
                  "array, run",
                  "Whether an array has the elements of another, together and in order.",
                  "hasSubstr([1, 2, 3], [2, 3]) => 1",
                  {2},
                  bindHasSubstr});
    registry.add({"arrayJaccardIndex",
                  "a, b",
                  "The size of the arrays' intersection over that of their union.",
                  "arrayJaccardIndex([1, 2], [2]) => 0.5",
                  {2},
                  bindJaccardIndex});
}

const FunctionFamily kFamily("Arrays", define);

}  // namespace
}  // namespace millrace
