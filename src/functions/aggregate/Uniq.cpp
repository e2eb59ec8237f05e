// Approximate distinct counts: a set of hashes while it is small, and then a HyperLogLog sketch.

#include <numbers>

#include "columns/Positions.h"
#include "columns/StateAccumulator.h"
#include "columns/hash/KeyTable.h"
#include "functions/aggregate/DerivedArguments.h"
#include "functions/aggregate/Parameters.h"

namespace millrace {
namespace {

/// The estimator of Ertl's "New cardinality estimation algorithms for HyperLogLog sketches", which needs no
/// correction for bias. Its term for full registers is left out: 64-bit hashes never fill them.
Float64 estimate(std::span<const UInt8> registers) {
    std::array<UInt32, 256> counts{};
    for (const UInt8 rank : registers) ++counts[rank];
    const auto size = static_cast<Float64>(registers.size());
    if (counts[0] == registers.size()) return 0;
    Float64 sum = 0;
    for (size_t rank = counts.size() - 1; rank != 0; --rank) sum = (sum + counts[rank]) / 2;

    Float64 power = counts[0] / size;
    Float64 sigma = power;
    for (Float64 weight = 1, before = -1; sigma != before; weight *= 2) {
        power *= power;
        before = std::exchange(sigma, sigma + (power * weight));
    }
    return size * size / (2 * std::numbers::ln2 * (sum + (size * sigma)));
}

/// No more than the number of distinct hashes, and within a few percent of it.
size_t leastDistinct(std::span<const UInt64> hashes) {
    PodVector<UInt64> bits(std::bit_ceil(hashes.size()) / 8, 0);
    return vectorized([hashes, words = std::span(bits)] {
        for (const UInt64 hash : hashes) words[(hash >> 7) & (words.size() - 1)] |= UInt64{1} << ((hash >> 1) % 64);
        size_t count = 0;
        for (const UInt64 word : words) count += std::popcount(word);
        return count;
    });
}

/// The hashes of a table, without its free slots.
PodVector<UInt64> occupied(std::span<const UInt64> slots) {
    PodVector<UInt64> hashes(slots.size());
    UInt64* end = hashes.data();
    for (const UInt64 slot : slots) {
        *end = slot;
        end += slot != 0 ? 1 : 0;
    }
    hashes.resize(end - hashes.data());
    return hashes;
}

struct DistinctHashes {
    static constexpr UInt32 kSketched = ~UInt32{0};
    static constexpr UInt32 kLogged = kSketched - 1;
    static constexpr size_t kInline = 3;
    static constexpr size_t kGrowth = 4;
    static constexpr size_t kSlotsBeforeLog = 8192;

    /// The first hashes are in `few`, and more in `words`, an open table in which 0 is free. Past the limit, `words`
    /// holds the sketch's registers.
    ///
    /// A set that outgrows the cache will probably pass the limit too, and a large table would have been built in vain,
    /// on every thread. So `words` is then a log of hashes, repeats included, until it is clear which form is due.
    struct State {
        UInt32 count = 0;
        std::array<UInt64, kInline> few{};
        PodVector<UInt64> words;

        std::span<const UInt64> slots() const { return words.empty() ? std::span<const UInt64>(few) : words; }
        std::span<UInt8> registers() const {
            return {const_cast<UInt8*>(reinterpret_cast<const UInt8*>(words.data())), words.sizeInBytes()};
        }
    };

    /// Counts up to this one are exact.
    size_t limit;
    /// The sketch has 2 to this power of registers. With 0 there is none, and the count stops just past the limit.
    unsigned precision;

    [[gnu::always_inline]] void add(State& state, UInt64 hash) const {
        if (state.count < kLogged) return addToSet(state, hash | 1);
        if (state.count == kLogged) return addToLog(state, hash | 1);
        if (precision != 0) raise(state.registers(), precision, hash);
    }

    void addAll(State& state, const Columns& arguments, size_t firstRow, size_t rows) const {
        addHashes(state, arguments[0]->values<UInt64>().subspan(firstRow, rows));
    }

    /// Where add() will look first.
    const void* placeOf(const State& state, UInt64 hash) const {
        if (state.count == kSketched) return &registerFor(state, hash);
        if (state.count == kLogged) return state.words.end() + (kPadding / sizeof(UInt64));
        return state.words.empty() ? nullptr : &state.words[(hash >> 1) & (state.words.size() - 1)];
    }

    void merge(State& state, const State& later) const {
        if (later.count <= kInline) return addHashes(state, std::span(later.few).first(later.count));
        if (later.count == kLogged) return addHashes(state, later.words);
        if (later.count != kSketched) return addHashes(state, occupied(later.words));
        if (state.count != kSketched) becomeSketch(state);
        const std::span<UInt8> registers = state.registers();
        std::ranges::transform(registers, later.registers(), registers.begin(),
                               [](UInt8 own, UInt8 other) { return std::max(own, other); });
    }

    void result(State& state, ColumnBuilder& out) const {
        if (state.count == kLogged) endLog(state, leastDistinct(state.words));
        if (state.count != kSketched) return out.push<UInt64>(state.count);
        const Float64 estimated = precision == 0 ? 0 : std::min(estimate(state.registers()), 0x1p62);
        out.push(std::max<UInt64>(limit + 1, std::llround(estimated)));
    }

    void save(const State& state, ByteWriter& out) const {
        if (state.count == kLogged) {
            State settled{.count = kLogged, .words = PodVector<UInt64>(state.slots())};
            endLog(settled, leastDistinct(settled.words));
            return save(settled, out);
        }
        out.writeVarint(state.count);
        for (const UInt64 word : state.slots()) {
            if (state.count == kSketched || word != 0) out.write(word);
        }
    }

    void load(State& state, ByteReader& in) const {
        const UInt64 count = in.readVarint();
        if (count == kSketched) {
            becomeSketch(state);
            for (UInt64& word : state.words) word = in.read<UInt64>();
        } else {
            for (UInt64 left = count; left != 0; --left) add(state, in.read<UInt64>());
        }
    }

private:
    UInt8& registerFor(const State& state, UInt64 hash) const {
        return state.registers()[(hash >> 1) >> (63 - precision)];
    }

    static void raise(std::span<UInt8> registers, unsigned bits, UInt64 hash) {
        UInt8& rank = registers[(hash >> 1) >> (63 - bits)];
        rank = std::max<UInt8>(rank, std::countl_zero((hash | 1) << bits) + 1);
    }

    void addHashes(State& state, std::span<const UInt64> hashes) const {
        while (!hashes.empty() && state.count != kSketched) {
            for (; !hashes.empty() && state.count < kLogged; hashes = hashes.subspan(1)) addToSet(state, hashes[0] | 1);
            if (state.count == kLogged) hashes = hashes.subspan(fillLog(state, hashes));
        }
        if (precision == 0 || hashes.empty()) return;
        vectorized([hashes, bits = precision, registers = state.registers()] {
            for (const UInt64 hash : hashes) raise(registers, bits, hash);
        });
    }

    void addToLog(State& state, UInt64 hash) const {
        state.words.push_back(hash);
        if (state.words.size() == state.words.capacity()) reviewLog(state);
    }

    /// Returns how many of the hashes there was room for.
    size_t fillLog(State& state, std::span<const UInt64> hashes) const {
        const size_t count = std::min(hashes.size(), state.words.capacity() - state.words.size());
        std::ranges::transform(hashes.first(count), state.words.extend(count), [](UInt64 hash) { return hash | 1; });
        if (state.words.size() == state.words.capacity()) reviewLog(state);
        return count;
    }

    /// A full log grows only while it is no longer than the table of its hashes might be.
    [[gnu::noinline]] void reviewLog(State& state) const {
        const size_t size = state.words.size();
        const size_t distinct = leastDistinct(state.words);
        if (distinct > limit || size > kGrowth * distinct) return endLog(state, distinct);
        state.words.reserve(size < limit ? kGrowth * size : 2 * size);
    }

    /// There are at least `distinct` hashes. A table that it makes is too large ever to become a log again.
    void endLog(State& state, size_t distinct) const {
        if (distinct > limit) return becomeSketch(state);
        const PodVector<UInt64> log = std::move(state.words);
        state = {.words = emptyTable(std::max(kGrowth * kSlotsBeforeLog, std::bit_ceil(3 * distinct)))};
        addHashes(state, log);
    }

    /// The last table is just large enough for the limit.
    PodVector<UInt64> emptyTable(size_t slots) const {
        constexpr size_t kFewestSlots = 32;
        return {std::max(std::min(slots, std::bit_ceil(2 * limit)), kFewestSlots), 0};
    }

    /// The slot that holds the hash, or else the free one where it belongs.
    static UInt64& slotFor(std::span<UInt64> table, UInt64 hash) {
        const size_t mask = table.size() - 1;
        size_t at = (hash >> 1) & mask;
        while (table[at] != hash && table[at] != 0) at = (at + 1) & mask;
        return table[at];
    }

    void addToSet(State& state, UInt64 hash) const {
        if (state.words.empty()) {
            // Which of them it equals cannot be predicted, so there is one branch for all.
            UInt64 difference = ~UInt64{0};
            for (const UInt64 kept : state.few) difference = std::min(difference, kept ^ hash);
            if (difference == 0) return;
        } else if (slotFor(state.words, hash) == hash) {
            return;
        }
        addNew(state, hash);
    }

    [[gnu::noinline]] void addNew(State& state, UInt64 hash) const {
        if (state.count == limit) {
            becomeSketch(state);
            return add(state, hash);
        }
        if (state.words.empty() && state.count < kInline) {
            state.few[state.count++] = hash;
            return;
        }
        if (state.count == kSlotsBeforeLog / 2 && state.words.size() == kSlotsBeforeLog) {
            state = {.count = kLogged, .words = occupied(state.words)};
            state.words.reserve(std::min(kGrowth * kSlotsBeforeLog, 2 * limit));
            return addToLog(state, hash);
        }
        if (2 * size_t{state.count} >= state.words.size()) {
            PodVector<UInt64> larger = emptyTable(kGrowth * state.words.size());
            for (const UInt64 kept : state.slots()) {
                if (kept != 0) slotFor(larger, kept) = kept;
            }
            state.words = std::move(larger);
        }
        slotFor(state.words, hash) = hash;
        ++state.count;
    }

    void becomeSketch(State& state) const {
        const PodVector<UInt64> hashes = state.count == kLogged ? std::move(state.words) : occupied(state.slots());
        state = {.count = kSketched,
                 .words = PodVector<UInt64>(divideRoundingUp(size_t{1} << precision, sizeof(UInt64)), 0)};
        addHashes(state, hashes);
    }
};

/// Skips a row that repeats the one before, and looks ahead, since the states of a few groups outgrow the cache.
class DistinctHashesAccumulator final : public StateAccumulator<DistinctHashes> {
public:
    using StateAccumulator::StateAccumulator;

    void add(const Columns& arguments, size_t firstRow, Rows groups) override {
        constexpr size_t kLookAhead = 16;
        if (groups.size() <= kLookAhead) return StateAccumulator::add(arguments, firstRow, groups);
        const UInt64* hashes = arguments[0]->values<UInt64>().data() + firstRow;
        const PodVector<UInt32> beforeChanges = positionsWhere(groups.size() - 1, [=](size_t i) {
            return ((hashes[i] ^ hashes[i + 1]) | (groups[i] ^ groups[i + 1])) != 0;
        });
        logic().add(states()[groups[0]], hashes[0]);
        vectorized([=, sets = logic(), all = states(), before = Rows(beforeChanges)] {
            for (size_t i = 0; i < before.size(); ++i) {
                const size_t later = before[std::min(i + kLookAhead, before.size() - 1)] + 1;
                __builtin_prefetch(sets.placeOf(all[groups[later]], hashes[later]));
                sets.add(all[groups[before[i] + 1]], hashes[before[i] + 1]);
            }
        });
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
