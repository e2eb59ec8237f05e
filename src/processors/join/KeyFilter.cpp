#include "processors/join/KeyFilter.h"

#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"
#include "expression/AggregateRegistry.h"
#include "processors/join/JoinIndex.h"
#include "types/Dispatch.h"

namespace millrace {
namespace {

/// A larger filter misses the cache as often as the join's own table would.
constexpr size_t kMostBloomValues = size_t{1} << 21;

/// Three bits of one word for each value, and 16 bits or more to spend on each.
class BloomFilter {
public:
    explicit BloomFilter(const ColumnPtr& values) : words_(std::bit_ceil((values->size() / 4) + 1), 0) {
        for (const UInt64 hash : hashRows({values}, values->size())) words_[hash & (words_.size() - 1)] |= bitsOf(hash);
    }

    PodVector<UInt8> contains(const ColumnPtr& values) const {
        PodVector<UInt8> flags(values->size());
        std::ranges::transform(hashRows({values}, values->size()), flags.begin(),
                               [words = words_.data(), mask = words_.size() - 1](UInt64 hash) {
                                   return (~words[hash & mask] & bitsOf(hash)) == 0;
                               });
        return flags;
    }

private:
    static UInt64 bitsOf(UInt64 hash) {
        return (UInt64{1} << (hash >> 58)) | (UInt64{1} << ((hash >> 52) % 64)) | (UInt64{1} << ((hash >> 46) % 64));
    }

    PodVector<UInt64> words_;
};

ExprPtr membership(const Field& column, std::shared_ptr<const void> set, float cost, Kernel kernel) {
    Function function{.name = "mayJoin", .kernel = std::move(kernel), .cost = cost, .state = std::move(set)};
    return makeCall(std::make_shared<const Function>(std::move(function)),
                    DataType(TypeId::UInt8).nullable(column.type.isNullable()), {makeColumn(column)});
}

ExprPtr extremeOf(std::string_view function, const ColumnPtr& values, const DataType& type,
                  const FunctionContext& context) {
    const AccumulatorPtr accumulator = bindAggregateToTypes(function, {}, {type}, context)->makeAccumulator();
    accumulator->resize(1);
    accumulator->addToGroup({values}, 0, values->size(), 0);
    return makeConstant(type, accumulator->results(consecutive(1)));
}

}  // namespace

ExprPtr mayBeAmong(const Field& column, const ColumnPtr& values, std::shared_ptr<const DenseKeys> dense,
                   const FunctionContext& context) {
    const ColumnPtr present =
        values->isNullable() ? take(values->inner(), positionsOf(values->nulls(), false)) : values;
    if (present->size() == 0) return makeConstant(TypeId::UInt8, Value(0));

    const DataType type = column.type.bare();
    Exprs conjuncts;
    if (isInteger(type.physical())) {
        for (const auto& [comparison, extreme] : {std::pair("greaterOrEquals", "min"), {"lessOrEquals", "max"}}) {
            conjuncts.push_back(
                callFunction(comparison, {makeColumn(column), extremeOf(extreme, present, type, context)}, context));
        }
    }
    if (!dense) dense = denseKeysOf(*present);
    if (dense && dense->hasGaps()) {
        conjuncts.push_back(membership(column, dense, 1, [keys = dense.get()](const KernelInput& input) {
            return Column::fixed(keys->contains(*input.flat(0)));
        }));
    } else if (!dense && present->size() <= kMostBloomValues) {
        const auto bloom = std::make_shared<const BloomFilter>(present);
        conjuncts.push_back(
            membership(column, bloom, type.width() != 0 ? 3 : 20, [filter = bloom.get()](const KernelInput& input) {
                return Column::fixed(filter->contains(input.columns[0]));
            }));
    }
    return conjunction(std::move(conjuncts), context);
}

}  // namespace millrace
