// Functions of exactly how often each value comes: entropy, and the association of two columns.

#include "columns/ColumnOperations.h"
#include "columns/hash/KeyTable.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/KeyedAccumulator.h"

namespace millrace {
namespace {

/// An aggregate over how many times each key came. `compute` appends a number for each group.
BoundAggregate bindCounted(const AggregateBinding& call, const ExprPtr& key,
                           const std::function<void(const KeyedEntries&, PodVector<Float64>& results)>& compute) {
    const auto finish = [compute](const KeyedEntries& entries) {
        PodVector<Float64> results;
        compute(entries, results);
        return Column::fixed(std::move(results));
    };
    const KeyedLogic logic{.keyType = key->type.bare(),
                           .values = {bindAggregateToTypes("count", {}, {}, call.context())},
                           .finish = finish};
    return call.returns(keyedAggregate(TypeId::Float64, logic), {key});
}

/// The part of something that has an item for each entry.
template <class T>
std::span<const T> partOf(std::span<const T> items, const KeyedEntries& entries, size_t group) {
    const auto offsets = entries.offsets.as<UInt64>();
    return items.subspan(offsets[group], offsets[group + 1] - offsets[group]);
}

std::span<const UInt64> countsOf(const KeyedEntries& entries, size_t group) {
    return partOf(entries.values[0]->values<UInt64>(), entries, group);
}

Float64 entropyOf(std::span<const UInt64> counts) {
    const auto total = static_cast<Float64>(std::reduce(counts.begin(), counts.end()));
    Float64 entropy = 0;
    for (const UInt64 count : counts) {
        const Float64 share = static_cast<Float64>(count) / total;
        entropy -= share * std::log2(share);
    }
    return entropy;
}

BoundAggregate bindEntropy(AggregateBinding& call) {
    return bindCounted(call, hashed(call.arguments()), [](const KeyedEntries& entries, PodVector<Float64>& results) {
        for (size_t group = 0; group < entries.groups(); ++group)
            results.push_back(entropyOf(countsOf(entries, group)));
    });
}

/// For entries whose keys are pairs of hashes, numbers the distinct values of one side, group after group.
PodVector<UInt32> numberSide(const KeyedEntries& entries, size_t side) {
    const auto pairs = entries.keys->values<std::array<UInt64, 2>>();
    PodVector<UInt64> hashes(pairs.size());
    std::ranges::transform(pairs, hashes.data(), [side](const auto& pair) { return pair[side]; });
    const Columns keys{Column::fixed(parentRows(*Column::array(entries.offsets, entries.keys))),
                       Column::fixed(std::move(hashes))};
    return PodVector<UInt32>(KeyTable({TypeId::UInt32, TypeId::UInt64}).insert(keys, pairs.size()));
}

/// The counts of the pairs of two columns' values, and those of each column alone.
struct CrossTable {
    /// There is a pair. For each, `ids` has the numbers of its two values, which count up from those of the first.
    CrossTable(std::span<const UInt64> pairCounts, std::array<Rows, 2> ids) : counts(pairCounts) {
        const auto marginOf = [&](size_t side, size_t pair) -> UInt64& {
            return margins[side][ids[side][pair] - ids[side][0]];
        };
        for (size_t side = 0; side < 2; ++side) {
            margins[side].resize(std::ranges::max(ids[side]) - ids[side][0] + 1, 0);
            for (size_t pair = 0; pair < counts.size(); ++pair) marginOf(side, pair) += counts[pair];
        }
        for (size_t pair = 0; pair < counts.size(); ++pair) {
            const auto count = static_cast<Float64>(counts[pair]);
            total += count;
            phiSquared +=
                count / static_cast<Float64>(marginOf(0, pair)) * count / static_cast<Float64>(marginOf(1, pair));
        }
        phiSquared = std::max(0.0, phiSquared - 1);
    }

    Float64 fewerValues() const { return static_cast<Float64>(std::min(margins[0].size(), margins[1].size())); }

    std::span<const UInt64> counts;
    std::array<PodVector<UInt64>, 2> margins;
    Float64 total = 0;
    Float64 phiSquared = 0;
};

Float64 cramersV(const CrossTable& table) { return std::sqrt(table.phiSquared / (table.fewerValues() - 1)); }
Float64 contingency(const CrossTable& table) { return std::sqrt(table.phiSquared / (table.phiSquared + 1)); }

Float64 correctedCramersV(const CrossTable& table) {
    const auto first = static_cast<Float64>(table.margins[0].size() - 1);
    const auto second = static_cast<Float64>(table.margins[1].size() - 1);
    const auto corrected = [&](Float64 freedom) { return freedom - (freedom * freedom / (table.total - 1)); };
    return std::sqrt(std::max(0.0, table.phiSquared - (first * second / (table.total - 1))) /
                     std::min(corrected(first), corrected(second)));
}

Float64 theilsU(const CrossTable& table) {
    const Float64 first = entropyOf(table.margins[0]);
    return std::max(0.0, first + entropyOf(table.margins[1]) - entropyOf(table.counts)) / first;
}

auto association(Float64 (*measure)(const CrossTable&)) {
    const auto compute = [measure](const KeyedEntries& entries, PodVector<Float64>& results) {
        const PodVector<UInt32> first = numberSide(entries, 0);
        const PodVector<UInt32> second = numberSide(entries, 1);
        for (size_t group = 0; group < entries.groups(); ++group) {
            const auto counts = countsOf(entries, group);
            const std::array ids{partOf<UInt32>(first, entries, group), partOf<UInt32>(second, entries, group)};
            results.push_back(std::reduce(counts.begin(), counts.end()) < 2 ? NAN : measure(CrossTable(counts, ids)));
        }
    };
    return [compute](AggregateBinding& call) {
        return bindCounted(call, packed({hashed({call[0]}), hashed({call[1]})}), compute);
    };
}

void define(AggregateRegistry& registry) {
    registry.add({"entropy",
                  "x, ...",
                  "The Shannon entropy of the values, in bits.",
                  "round(entropy(number), 3) => 2.322",
                  {1, kAny},
                  bindEntropy});
    registry.add({"cramersV",
                  "x, y",
                  "Cramér's V, the association of two columns from 0 to 1.",
                  "round(cramersV(number % 2, number > 2), 3) => 0.167",
                  {2},
                  association(cramersV)});
    registry.add({"cramersVBiasCorrected",
                  "x, y",
                  "Cramér's V, corrected for a small sample.",
                  "cramersVBiasCorrected(number % 2, number > 2) => 0",
                  {2},
                  association(correctedCramersV)});
    registry.add({"contingency",
                  "x, y",
                  "Pearson's contingency coefficient.",
                  "round(contingency(number % 2, number > 2), 3) => 0.164",
                  {2},
                  association(contingency)});
    registry.add({"theilsU",
                  "x, y",
                  "Theil's U: the share of the entropy of x that y explains.",
                  "round(theilsU(number % 2, number > 2), 3) => 0.021",
                  {2},
                  association(theilsU)});
}

const AggregateFamily kFamily("Frequencies", define);

}  // namespace
}  // namespace millrace
