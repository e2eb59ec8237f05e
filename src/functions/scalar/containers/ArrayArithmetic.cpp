#include "base/ByteScan.h"
#include "functions/scalar/containers/HigherOrder.h"

namespace millrace {
namespace {

ExprPtr reduce(const Call& call, std::string_view aggregate) {
    return call.apply("arrayReduce", {stringLiteral(aggregate), call[0]});
}

/// Applies any lambda, and returns the type of the numbers that result.
DataType requireNumbers(Call& call) {
    applyLambda(call);
    DataType element = requireArray(call, 0);
    call.require(0, element.isNumber() && !element.isNullable(), "numbers that cannot be NULL");
    return element;
}

/// The least number of each row, or the greatest, which is NaN only if all are. An empty row has 0.
template <class T, bool Greatest>
ColumnPtr extremeNumbers(const Column& arrays) {
    const UInt64* offsets = arrays.offsets().data();
    const T* values = arrays.elements()->values<T>().data();
    PodVector<T> results(arrays.size());
    for (size_t row = 0; T& result : results) {
        const Extent own = extentAt(offsets, row++);
        T best = own.size() == 0 ? 0 : values[own.begin];
#pragma clang loop unroll(disable) vectorize(disable)
        for (size_t i = own.begin + 1; i < own.end; ++i) {
            if constexpr (std::is_floating_point_v<T>) best = std::isnan(best) ? values[i] : best;
            best = Greatest ? std::max(best, values[i]) : std::min(best, values[i]);
        }
        result = best;
    }
    return Column::fixed(std::move(results));
}

ColumnPtr extremeStrings(const Column& arrays, bool greatest) {
    const TextRows strings(*arrays.elements());
    PodVector<UInt32> picks(arrays.size());
    for (size_t row = 0; UInt32& pick : picks) {
        const Extent own = extentAt(arrays.offsets().data(), row++);
        UInt32 best = own.begin;
        for (UInt32 i = own.begin + 1; i < own.end; ++i) {
            const int order = compareTexts(strings[i], strings[best]) * (greatest ? 1 : -1);
            best = __builtin_unpredictable(order > 0) ? i : best;
        }
        pick = own.size() == 0 ? kNoRow : best;
    }
    return takeOrDefault(arrays.elements(), picks, TypeId::String);
}

template <bool Greatest>
ExprPtr bindExtreme(Call& call) {
    applyLambda(call);
    const DataType element = requireArray(call, 0);
    const bool isPlain = !element.isNullable() && (element.isNumber() || element.isTemporal() || element.isString());
    if (!isPlain) return reduce(call, Greatest ? "max" : "min");
    const Kernel kernel = [physical = element.physical()](const KernelInput& input) {
        if (physical == Physical::String) return extremeStrings(*input.flat(0), Greatest);
        return dispatchNumber(physical, [&]<class T>() { return extremeNumbers<T, Greatest>(*input.flat(0)); });
    };
    return callStep({.name = std::string(call.name()), .kernel = kernel}, element, {call[0]});
}

ExprPtr bindAverage(Call& call) {
    const DataType element = requireNumbers(call);
    // These have the same total in `sum` as in `avg`, and `sum` has less to do for each.
    if (element.isFloat() || (element.isInteger() && element.width() < sizeof(Int64))) {
        const ExprPtr count = call.apply("greatest", {call.apply("length", {call[0]}), unsignedLiteral(1)});
        return call.apply("divide", {reduce(call, "sum"), count});
    }
    return call.apply("if",
                      {call.apply("empty", {call[0]}), makeConstant(TypeId::Float64, Value(0)), reduce(call, "avg")});
}

ExprPtr bindProduct(Call& call) {
    requireNumbers(call);
    call.cast(0, DataType::array(TypeId::Float64));
    return call.returns(TypeId::Float64, [](const KernelInput& input) {
        const ArrayView arrays(input[0]);
        const Float64* values = arrays.elements()->values<Float64>().data();
        PodVector<Float64> products(input.rows);
        for (size_t row = 0; row < input.rows; ++row) {
            const Extent own = arrays[row];
            products[row] =
                own.size() == 0 ? 0 : std::accumulate(values + own.begin, values + own.end, 1.0, std::multiplies<>());
        }
        return Column::fixed(std::move(products));
    });
}

template <class T>
ColumnPtr runningSums(const Column& arrays, bool floorsAtZero) {
    // One loop over all elements has no branch on a row's length.
    using Bits = std::conditional_t<sizeof(T) == sizeof(Int64), Int64, Int128>;
    const std::span<const T> values = arrays.elements()->values<T>();
    PodVector<Int8> masks(values.size() + 1, -1);
    for (Int8* const continues = masks.data(); const UInt64 start : arrays.offsets()) continues[start] = 0;
    PodVector<T> sums(values.size());
    const auto accumulate = [values, continues = masks.data(), out = sums.data()](auto bounded) {
        T sum = 0;
        for (size_t i = 0; i < values.size(); ++i)
            out[i] = sum = bounded(std::bit_cast<T>(std::bit_cast<Bits>(sum) & continues[i]) + values[i]);
    };
    floorsAtZero ? accumulate([](T sum) { return std::max<T>(sum, 0); }) : accumulate(std::identity());
    return Column::array(arrays.offsetsBuffer(), Column::fixed(std::move(sums)));
}

ExprPtr bindCumSum(Call& call, bool nonNegative) {
    requireNumbers(call);
    const DataType sum = reduce(call, "sum")->type;
    call.cast(0, DataType::array(sum));
    return call.returns(
        DataType::array(sum), [sum, floors = nonNegative && !sum.isUnsigned()](const KernelInput& input) {
            if (sum.isFloat()) return runningSums<Float64>(*input.flat(0), floors);
            return (sum.width() == sizeof(Int64) ? runningSums<Int64> : runningSums<Int128>)(*input.flat(0), floors);
        });
}

ExprPtr bindDifference(Call& call) {
    applyLambda(call);
    const DataType element = requireArray(call, 0);
    call.require(0, (element.isNumber() || element.isTemporal()) && !element.isNullable(), "numbers or dates");
    const Kernel shifted = [](const KernelInput& input) {
        return pickElements(input[0], [](ElementPicker& out, size_t /*row*/, Extent own) {
            if (own.size() == 0) return;
            out.add({.begin = own.begin, .end = own.begin + 1});
            out.add({.begin = own.begin, .end = own.end - 1});
        });
    };
    const ExprPtr previous = callStep({.name = "previousElements", .kernel = shifted}, call.type(0), {call[0]});
    return mapElements(call, {call[0], previous}, [&](const Exprs& pair) { return call.apply("minus", pair); });
}

void define(FunctionRegistry& registry) {
    registry.add(higherOrder("arraySum", "The sum of the elements, or of the lambda's results.",
                             "arraySum([1, 2]) => 3", [](Call& call) {
                                 requireNumbers(call);
                                 return reduce(call, "sum");
                             }));
    registry.add(
        higherOrder("arrayAvg", "Their mean, or 0 if there are none.", "arrayAvg([1, 2]) => 1.5", bindAverage));
    registry.add(higherOrder("arrayMin", "The least of them.", "arrayMin(x -> -x, [1, 2]) => -2", bindExtreme<false>));
    registry.add(higherOrder("arrayMax", "The greatest of them.", "arrayMax(['a', 'b']) => b", bindExtreme<true>));
    registry.add(higherOrder("arrayProduct", "Their product, as a Float64.", "arrayProduct([2, 3]) => 6", bindProduct));
    registry.add(higherOrder("arrayCumSum", "Their running sums.", "arrayCumSum([1, 2, 3]) => [1,3,6]",
                             [](Call& call) { return bindCumSum(call, false); }));
    registry.add(higherOrder("arrayCumSumNonNegative", "Their running sums, which stop falling at 0.",
                             "arrayCumSumNonNegative([1, -3, 2]) => [1,0,2]",
                             [](Call& call) { return bindCumSum(call, true); }));
    registry.add(higherOrder("arrayDifference", "Each less the one before it, starting with 0.",
                             "arrayDifference([1, 4, 2]) => [0,3,-2]", bindDifference));
}

const FunctionFamily kFamily("Arrays", define);

}  // namespace
}  // namespace millrace
