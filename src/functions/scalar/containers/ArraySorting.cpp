#include "functions/SortRecords.h"
#include "functions/scalar/containers/HigherOrder.h"

namespace millrace {
namespace {

constexpr UInt32 kFewElements = 16;

/// Finds each element's place by counting those that come before it, which takes no branch on their values.
void placeFew(const UInt64* ranks, Extent own, UInt32* places) {
    vectorized([=] {
        using Block = UInt64 __attribute__((vector_size(kPadding)));
        using Mask = bool __attribute__((ext_vector_type(8)));
        std::array<Block, 2> blocks;
        std::memcpy(&blocks[0], ranks + own.begin, sizeof(Block));
        std::memcpy(&blocks[1], ranks + std::min(own.begin + 8, own.end), sizeof(Block));
        const UInt32 inRow = (1U << own.size()) - 1;
        UInt32 taken = 0;
        for (UInt32 i = own.begin; i < own.end; ++i) {
            const auto lessIn = [&](size_t block) -> UInt32 {
                return std::bit_cast<UInt8>(__builtin_convertvector(blocks[block] < ranks[i], Mask));
            };
            // Of equal elements, each takes the next free place.
            const int less = std::popcount((lessIn(0) | (lessIn(1) << 8)) & inRow);
            const int place = less + std::countr_one(taken >> less);
            taken |= 1U << place;
            places[place] = i;
        }
    });
}

/// NaN and NULL come last in both directions.
bool isUnordered(const Column& keys, size_t row, const DataType& type) {
    return keys.isNullAt(row) || (type.isFloat() && std::isnan(valueAt(keys, row, type).as<Float64>()));
}

ExprPtr bindSort(Call& call, bool descending) {
    applyLambda(call);
    return call.returns(call.type(1), [descending, keyType = call.type(0).element()](const KernelInput& input) {
        const ColumnPtr keys = input.flat(0)->elements();
        PodVector<UInt64> ranks = ranksOf(keys, keyType, descending);
        return arrangeElements(*input.flat(1), [&](size_t /*row*/, Extent own, UInt32* places) {
            if (!ranks.empty() && own.size() <= kFewElements) return placeFew(ranks.data(), own, places);
            UInt32* end = fillPadded(places, own.size(), own.begin, 1);
            if (!ranks.empty())
                return sortByRanks(places, sizeof(UInt32), std::span(ranks).subspan(own.begin, own.size()));
            std::sort(places, end, [&](UInt32 a, UInt32 b) {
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
Binding sortingPartly(std::string_view sort) {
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
