// uniq and its kin.

#include "columns/Positions.h"
#include "columns/hash/KeyTable.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/DistinctHashes.h"
#include "functions/aggregate/Parameters.h"

namespace millrace {
namespace {

/// Skips a row that repeats the one before, and looks ahead, since the states of a few groups outgrow the cache.
class DistinctHashesAccumulator final : public StateAccumulator<DistinctHashes> {
public:
    using StateAccumulator::StateAccumulator;

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        constexpr size_t kLookAhead = DistinctHashes::kLookAhead;
        constexpr size_t kLongRun = 16;
        if (groups.size() <= kLookAhead) return StateAccumulator::add(arguments, firstRow, groups);
        const UInt64* hashes = arguments[0]->values<UInt64>().data() + firstRow;
        const PodVector<UInt32> beforeChanges = positionsWhere(groups.size() - 1, [=](size_t i) {
            return ((hashes[i] ^ hashes[i + 1]) | (groups[i] ^ groups[i + 1])) != 0;
        });
        logic().add(states()[groups[0]], hashes[0]);
        const PodVector<UInt32> runEnds =
            positionsWhere(groups.size() - 1, [=](size_t i) { return groups[i] != groups[i + 1]; });
        if (runEnds.size() * kLongRun < beforeChanges.size()) return addRuns(hashes, groups, beforeChanges, runEnds);
        vectorized([=, sets = logic(), all = states(), before = Rows(beforeChanges)] {
            for (size_t i = 0; i < before.size(); ++i) {
                const size_t later = before[std::min(i + kLookAhead, before.size() - 1)] + 1;
                __builtin_prefetch(sets.placeOf(all[groups[later]], hashes[later]));
                sets.add(all[groups[before[i] + 1]], hashes[before[i] + 1]);
            }
        });
    }

private:
    /// Adds the row after each of `before`. `runEnds` are the rows after which the group changes.
    void addRuns(const UInt64* hashes, Rows groups, Rows before, Rows runEnds) {
        PodVector<UInt64> run(before.size());
        for (size_t i = 0, number = 0; i < before.size(); ++number) {
            const size_t last = number < runEnds.size() ? runEnds[number] : groups.size() - 1;
            UInt64* end = run.data();
            for (; i < before.size() && before[i] < last; ++i) *end++ = hashes[before[i] + 1];
            logic().addHashes(states()[groups[last]], {run.data(), end});
        }
    }
};

/// Takes the arguments themselves, and hashes only the rows of groups that have not yet passed the limit.
class LimitedHashesAccumulator final : public StateAccumulator<DistinctHashes> {
public:
    using StateAccumulator::StateAccumulator;

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        PodVector<UInt32> rows = positionsWhere(groups.size(), [groups, all = states()](size_t i) {
            return all[groups[i]].count != DistinctHashes::kSketched;
        });
        if (rows.empty()) return;
        const Columns open = rows.size() == groups.size() ? slice(arguments, firstRow, rows.size())
                                                          : takeArguments(arguments, firstRow, rows);
        for (UInt32& row : rows) row = groups[row];
        StateAccumulator::add({Column::fixed(hashRows(open, rows.size()))}, 0, rows);
    }

    void addToGroup(const Columns& arguments, size_t firstRow, size_t rows, UInt32 group) override {
        if (states()[group].count == DistinctHashes::kSketched) return;
        StateAccumulator::addToGroup({Column::fixed(hashRows(slice(arguments, firstRow, rows), rows))}, 0, rows, group);
    }
};

BoundAggregate bindDistinct(const AggregateBinding& call, DistinctHashes logic) {
    AggregateFunction function = aggregateOf<DistinctHashes, DistinctHashesAccumulator>(TypeId::UInt64, logic);
    function.dependsOnOrder = false;
    return call.returns(std::move(function), {hashed(call.arguments())});
}

UInt64 parameterWithin(const AggregateBinding& call, UInt64 least, UInt64 most, UInt64 otherwise) {
    const UInt64 value = parameterOr(call, 0, otherwise);
    if (value < least || value > most) {
        fail(ErrorCode::ARGUMENT_OUT_OF_BOUND, "The parameter of aggregate function {} must be from {} to {}",
             call.name(), least, most);
    }
    return value;
}

BoundAggregate bindCombined(AggregateBinding& call) {
    const unsigned precision = parameterWithin(call, 12, 20, 17);
    return bindDistinct(call, {.limit = size_t{1} << (precision - 4), .precision = precision});
}

BoundAggregate bindUpTo(AggregateBinding& call) {
    const DistinctHashes logic{.limit = parameterWithin(call, 0, 100, 5), .precision = 0};
    AggregateFunction function = aggregateOf<DistinctHashes, LimitedHashesAccumulator>(TypeId::UInt64, logic);
    function.dependsOnOrder = false;
    return call.returns(std::move(function));
}

void define(AggregateRegistry& registry) {
    constexpr auto kKeep = AggregateNulls::SkipAndKeepType;
    registry.add({"uniq",
                  "x, ...",
                  "The number of distinct values: exact up to 65536, and then within about 0.4%.",
                  "uniq(number % 3) => 3",
                  {1, kAny},
                  [](AggregateBinding& call) { return bindDistinct(call, {.limit = 65536, .precision = 16}); },
                  {0},
                  kKeep});
    registry.add({"uniqCombined",
                  "[precision])(x, ...",
                  "As uniq, with a sketch of 2 to the power of `precision` bytes, by default 17.",
                  "uniqCombined(12)(number) => 5",
                  {1, kAny},
                  bindCombined,
                  {0, 1},
                  kKeep});
    registry.add({"uniqCombined64",
                  "[precision])(x, ...",
                  "The same as uniqCombined.",
                  "uniqCombined64(number) => 5",
                  {1, kAny},
                  bindCombined,
                  {0, 1},
                  kKeep});
    registry.add({"uniqHLL12",
                  "x, ...",
                  "As uniq, with a sketch of 4 KiB that is within about 1.6%.",
                  "uniqHLL12(number) => 5",
                  {1, kAny},
                  [](AggregateBinding& call) { return bindDistinct(call, {.limit = 256, .precision = 12}); },
                  {0},
                  kKeep});
    registry.add({"uniqUpTo",
                  "[limit])(x, ...",
                  "The number of distinct values, or `limit` + 1 if there are more.",
                  "uniqUpTo(3)(number) => 4",
                  {1, kAny},
                  bindUpTo,
                  {0, 1},
                  kKeep});
}

const AggregateFamily kFamily("Distinct counts", define);

}  // namespace
}  // namespace millrace
