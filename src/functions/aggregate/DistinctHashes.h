#pragma once

#include <bit>
#include <forward_list>

#include "columns/StateAccumulator.h"

namespace millrace {

/// The logic of approximate distinct counts: a set of hashes while it is small, and then a HyperLogLog sketch. Its
/// results depend only on which hashes there were.
struct DistinctHashes {
    /// How many hashes before its turn one's place is fetched.
    static constexpr size_t kLookAhead = 16;
    static constexpr UInt32 kSketched = ~UInt32{0};
    static constexpr UInt32 kLogged = kSketched - 1;
    static constexpr size_t kInline = 3;
    static constexpr size_t kGrowth = 4;
    static constexpr size_t kSlotsBeforeLog = 8192;
    static constexpr size_t kPageHashes = 16384;

    /// The first hashes are in `few`, and more in `words`, an open table in which 0 is free. Past the limit, `words`
    /// holds the sketch's registers.
    ///
    /// A set that outgrows the cache will probably pass the limit too, and a large table would have been built in vain,
    /// on every thread. So it logs its hashes until it is clear which form is due.
    struct State {
        UInt32 count = 0;
        std::array<UInt64, kInline> few{};
        PodVector<UInt64> words;
        /// Repeats included. The first page has room. Any others are full, and `words` has their registers.
        std::forward_list<PodVector<UInt64>> log;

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
        if (state.count == kLogged) {
            PodVector<UInt64>& page = state.log.front();
            page.push_back(hash);
            if (page.size() == kPageHashes) turnPage(state);
        } else if (precision != 0) {
            raise(state.registers(), precision, hash);
        }
    }

    void addHashes(State& state, std::span<const UInt64> hashes) const;

    void addAll(State& state, const Columns& arguments, size_t firstRow, size_t rows) const {
        addHashes(state, arguments[0]->values<UInt64>().subspan(firstRow, rows));
    }

    /// Where add() will look first.
    const void* placeOf(const State& state, UInt64 hash) const {
        if (state.count == kSketched) return &state.registers()[(hash >> 1) >> (63 - precision)];
        if (state.count == kLogged) return state.log.front().end() + (kPadding / sizeof(UInt64));
        return state.words.empty() ? nullptr : &state.words[(hash >> 1) & (state.words.size() - 1)];
    }

    void merge(State& state, const State& later) const;
    void result(State& state, ColumnBuilder& out) const;
    void save(const State& state, ByteWriter& out) const;
    void load(State& state, ByteReader& in) const;

private:
    static void raise(std::span<UInt8> registers, unsigned bits, UInt64 hash) {
        UInt8& rank = registers[(hash >> 1) >> (63 - bits)];
        rank = std::max<UInt8>(rank, std::countl_zero((hash | 1) << bits) + 1);
    }

    /// Unless it has them already. Not for a set.
    std::span<UInt8> makeRegisters(State& state) const;
    void raiseAll(State& state, std::span<const UInt64> hashes) const;

    /// Returns how many of the hashes it took before the state stopped being a set.
    size_t fillSet(State& state, std::span<const UInt64> hashes) const;

    /// Returns how many of the hashes there was room for.
    size_t fillPage(State& state, std::span<const UInt64> hashes) const;

    /// The margin is fifteen deviations of linearCount().
    bool isSurelyPastLimit(Float64 distinct) const { return distinct > 1.05 * static_cast<Float64>(limit); }

    /// A log goes on only while it is no longer than the table of its hashes might be.
    void turnPage(State& state) const;

    /// A table that it makes is too large ever to become a log again.
    void endLog(State& state) const;
    void replayLog(State& state, const State& logged) const;

    /// The last table is just large enough for the limit.
    PodVector<UInt64> emptyTable(size_t slots) const;

    /// The slot that holds the hash, or else the free one where it belongs.
    static UInt64& slotFor(std::span<UInt64> table, UInt64 hash) {
        const size_t mask = table.size() - 1;
        size_t at = (hash >> 1) & mask;
        while (table[at] != hash && table[at] != 0) at = (at + 1) & mask;
        return table[at];
    }

    [[gnu::always_inline]] void addToSet(State& state, UInt64 hash) const {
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

    [[gnu::noinline]] void addNew(State& state, UInt64 hash) const;

    /// From a set.
    void startLog(State& state) const;
    void becomeSketch(State& state) const;
};

}  // namespace millrace
