#include "functions/scalar/containers/HigherOrder.h"

namespace millrace {
namespace {

/// Integers as unsigned numbers in the same order, or nothing for any other type.
PodVector<UInt64> integerRanks(const Column& keys, const DataType& type) {
    if (type.isNullable() || !isInteger(type.physical()) || type.width() > sizeof(UInt64)) return {};
    PodVector<UInt64> ranks(keys.size());
    const UInt64 signBit = isSignedInteger(type.physical()) ? UInt64{1} << ((8 * type.width()) - 1) : 0;
    dispatchWidth(type.width(), [&]<class T>() {
        std::ranges::transform(keys.values<T>(), ranks.begin(),
                               [=](T key) { return static_cast<UInt64>(key) ^ signBit; });
    });
    return ranks;
}

/// NaN and NULL come last in both directions.
bool isUnordered(const Column& keys, size_t row, const DataType& type) {
    return keys.isNullAt(row) || (type.isFloat() && std::isnan(valueAt(keys, row, type).as<Float64>()));
}

ExprPtr bindSort(Call& call, bool descending) {
    applyLambda(call);
    return call.returns(call.type(1), [descending, keyType = call.type(0).element(),
                                       element = call.type(1).element()](const KernelInput& input) {
        const ColumnPtr keys = input.flat(0)->elements();
        const PodVector<UInt64> ranks = integerRanks(*keys, keyType);
        const UInt64 flip = descending ? ~UInt64{0} : 0;
        return pickElements(*input.flat(1), element, [&](ElementPicker& out, size_t /*row*/, Extent own) {
            out.add(own);
            const std::span<UInt32> picks = out.row();
            if (!ranks.empty()) {
                return std::sort(picks.begin(), picks.end(), [&](UInt32 a, UInt32 b) {
                    return ranks[a] != ranks[b] ? (ranks[a] ^ flip) < (ranks[b] ^ flip) : a < b;
                });
            }
            std::sort(picks.begin(), picks.end(), [&](UInt32 a, UInt32 b) {
                const int order = compareCells(*keys, a, *keys, b, keyType);
                if (order == 0) return a < b;
                const bool reverses = descending && !isUnordered(*keys, order > 0 ? a : b, keyType);
                return (order < 0) != reverses;
            });
        });
    });
}

DataTypes parametersAfterLimit(const DataTypes& others) {
    return elementParameters(DataTypes(others.begin() + (others.empty() ? 0 : 1), others.end()));
}

/// The order beyond the limit is unspecified, so a whole sort serves.
std::function<ExprPtr(Call&)> sortingPartly(std::string_view sort) {
    return [=](Call& call) {
        const size_t limit = call[0]->isLambda() ? 1 : 0;
        call.require(limit, call.type(limit).isInteger(), "a number of elements");
        Exprs arguments = call.arguments();
        arguments.erase(arguments.begin() + static_cast<std::ptrdiff_t>(limit));
        return call.apply(sort, std::move(arguments));
    };
}

void define(FunctionRegistry& registry) {
    registry.add(higherOrder("arraySort mapSort", "Sorts elements, or a map's entries, by themselves or by the lambda.",
                             "arraySort([2, 3, 1]) => [1,2,3]", [](Call& call) { return bindSort(call, false); }));
    registry.add(higherOrder("arrayReverseSort mapReverseSort", "As arraySort, in descending order.",
                             "arrayReverseSort(x -> x % 3, [1, 2, 3]) => [2,1,3]",
                             [](Call& call) { return bindSort(call, true); }));
    registry.add({"arrayPartialSort mapPartialSort",
                  "[lambda, ]n, array...",
                  "As arraySort, for at least the first n places.",
                  "arrayPartialSort(1, [2, 1])[1] => 1",
                  {2, kAny},
                  sortingPartly("arraySort"),
                  Nulls::Propagate,
                  parametersAfterLimit});
    registry.add({"arrayPartialReverseSort mapPartialReverseSort",
                  "[lambda, ]n, array...",
                  "As arrayReverseSort, for at least the first n places.",
                  "arrayPartialReverseSort(1, [1, 2])[1] => 2",
                  {2, kAny},
                  sortingPartly("arrayReverseSort"),
                  Nulls::Propagate,
                  parametersAfterLimit});
}

const FunctionFamily kFamily("Arrays", define);

}  // namespace
}  // namespace millrace
