#include "processors/join/KeyFilter.h"

#include "base/Stretches.h"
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
    BloomFilter(const ColumnPtr& values, size_t threads) : words_(std::bit_ceil((values->size() / 4) + 1), 0) {
        forEachStretch(values->size(), threads, [&](size_t first, size_t count) {
            for (const UInt64 hash : hashRows({slice(values, first, count)}, count)) {
                const std::atomic_ref word(words_[hash & (words_.size() - 1)]);
                const UInt64 bits = bitsOf(hash);
                if ((~word.load(std::memory_order_relaxed) & bits) != 0) word.fetch_or(bits, std::memory_order_relaxed);
            }
        });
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

/// `name` is min or max.
ExprPtr extremeOf(std::string_view name, const ColumnPtr& values, const DataType& type, const FunctionContext& context,
                  size_t threads) {
    const AggregateFunctionPtr function = bindAggregateToTypes(name, {}, {type}, context);
    const auto extreme = [&](const ColumnPtr& column, size_t first, size_t count) {
        const AccumulatorPtr accumulator = function->makeAccumulator();
        accumulator->resize(1);
        accumulator->addToGroup({column}, first, count, 0);
        return accumulator->results(consecutive(1));
    };
    Columns ofStretches(stretchCount(values->size()));
    forEachStretch(values->size(), threads, [&](size_t first, size_t count) {
        ofStretches[first / kStretchRows] = extreme(values, first, count);
    });
    return makeConstant(type, extreme(concatenate(ofStretches), 0, ofStretches.size()));
}

}  // namespace

ExprPtr mayBeAmong(const Field& column, const ColumnPtr& values, std::shared_ptr<const DenseKeys> dense,
                   const FunctionContext& context, size_t threads) {
    const ColumnPtr present =
        values->isNullable() ? take(values->inner(), positionsOf(values->nulls(), false)) : values;
    if (present->size() == 0) return makeConstant(TypeId::UInt8, Value(0));

    const DataType type = column.type.bare();
    Exprs conjuncts;
    if (isInteger(type.physical())) {
        for (const auto& [comparison, extreme] : {std::pair("greaterOrEquals", "min"), {"lessOrEquals", "max"}}) {
            const ExprPtr bound = extremeOf(extreme, present, type, context, threads);
            conjuncts.push_back(callFunction(comparison, {makeColumn(column), bound}, context));
        }
    }
    if (!dense) dense = denseKeysOf(*present, threads);
    if (dense && dense->hasGaps()) {
        conjuncts.push_back(membership(column, dense, 1, [keys = dense.get()](const KernelInput& input) {
            return Column::fixed(keys->contains(*input.flat(0)));
        }));
    } else if (!dense && present->size() <= kMostBloomValues) {
        const auto bloom = std::make_shared<const BloomFilter>(present, threads);
        conjuncts.push_back(
            membership(column, bloom, type.width() != 0 ? 3 : 20, [filter = bloom.get()](const KernelInput& input) {
                return Column::fixed(filter->contains(input.columns[0]));
            }));
    }
    return conjunction(std::move(conjuncts), context);
}

}  // namespace millrace
