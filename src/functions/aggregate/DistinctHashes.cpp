#include "functions/aggregate/DistinctHashes.h"

#include <numbers>

#include "base/Vectorize.h"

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

/// A far quicker estimate, from the empty registers. Up to one hash for each of 65536 or more, its deviation is 0.33%.
Float64 linearCount(std::span<const UInt8> registers) {
    const auto size = static_cast<Float64>(registers.size());
    const UInt32 empty = vectorized([registers] {
        // Sums of bytes fill a vector's every lane.
        constexpr size_t kStride = 128;
        UInt32 count = 0;
        for (size_t first = 0; first < registers.size(); first += kStride) {
            UInt8 sum = 0;
            for (size_t i = 0; i < kStride; ++i) sum += registers[first + i] == 0 ? 1 : 0;
            count += sum;
        }
        return count;
    });
    return size * std::log(size / empty);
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

}  // namespace

void DistinctHashes::addHashes(State& state, std::span<const UInt64> hashes) const {
    while (!hashes.empty() && state.count != kSketched) {
        hashes = hashes.subspan(state.count == kLogged ? fillPage(state, hashes) : fillSet(state, hashes));
    }
    if (precision != 0 && !hashes.empty()) raiseAll(state, hashes);
}

void DistinctHashes::merge(State& state, const State& later) const {
    if (later.count <= kInline) return addHashes(state, std::span(later.few).first(later.count));
    if (later.count < kLogged) return addHashes(state, occupied(later.words));
    if (later.count == kSketched) becomeSketch(state);
    if (state.count < kLogged && state.words.size() <= kSlotsBeforeLog) startLog(state);
    if (state.count >= kLogged && !later.words.empty()) {
        const std::span<UInt8> registers = makeRegisters(state);
        std::ranges::transform(registers, later.registers(), registers.begin(),
                               [](UInt8 own, UInt8 other) { return std::max(own, other); });
        if (state.count == kLogged && isSurelyPastLimit(linearCount(registers))) becomeSketch(state);
    }
    if (state.count != kSketched) return replayLog(state, later);
    if (later.count == kLogged) raiseAll(state, later.log.front());
}

void DistinctHashes::result(State& state, ColumnBuilder& out) const {
    if (state.count == kLogged) endLog(state);
    if (state.count != kSketched) return out.push<UInt64>(state.count);
    const Float64 estimated = precision == 0 ? 0 : std::min(estimate(state.registers()), 0x1p62);
    out.push(std::max<UInt64>(limit + 1, std::llround(estimated)));
}

void DistinctHashes::save(const State& state, ByteWriter& out) const {
    if (state.count == kLogged) {
        State settled;
        merge(settled, state);
        if (settled.count == kLogged) endLog(settled);
        return save(settled, out);
    }
    out.writeVarint(state.count);
    for (const UInt64 word : state.slots()) {
        if (state.count == kSketched || word != 0) out.write(word);
    }
}

void DistinctHashes::load(State& state, ByteReader& in) const {
    const UInt64 count = in.readVarint();
    if (count == kSketched) {
        becomeSketch(state);
        for (UInt64& word : state.words) word = in.read<UInt64>();
    } else {
        for (UInt64 left = count; left != 0; --left) add(state, in.read<UInt64>());
    }
}

std::span<UInt8> DistinctHashes::makeRegisters(State& state) const {
    state.words.resize(divideRoundingUp(size_t{1} << precision, sizeof(UInt64)), 0);
    return state.registers();
}

void DistinctHashes::raiseAll(State& state, std::span<const UInt64> hashes) const {
    vectorized([hashes, bits = precision, registers = makeRegisters(state)] {
        for (const UInt64 hash : hashes) raise(registers, bits, hash);
    });
}

size_t DistinctHashes::fillSet(State& state, std::span<const UInt64> hashes) const {
    size_t done = 0;
    if (state.words.size() >= kSlotsBeforeLog) {
        for (const UInt64 hash : hashes | std::views::take(kLookAhead)) __builtin_prefetch(placeOf(state, hash));
        for (; done + kLookAhead < hashes.size() && state.count < kLogged; ++done) {
            __builtin_prefetch(placeOf(state, hashes[done + kLookAhead]));
            addToSet(state, hashes[done] | 1);
        }
    }
    for (; done < hashes.size() && state.count < kLogged; ++done) addToSet(state, hashes[done] | 1);
    return done;
}

size_t DistinctHashes::fillPage(State& state, std::span<const UInt64> hashes) const {
    PodVector<UInt64>& page = state.log.front();
    const size_t count = std::min(hashes.size(), kPageHashes - page.size());
    page.append(hashes.first(count));
    if (page.size() == kPageHashes) turnPage(state);
    return count;
}

void DistinctHashes::turnPage(State& state) const {
    raiseAll(state, state.log.front());
    const auto logged = static_cast<Float64>(std::ranges::distance(state.log) * kPageHashes);
    state.log.emplace_front();
    const Float64 distinct = linearCount(state.registers());
    if (isSurelyPastLimit(distinct) || logged > kGrowth * distinct) return endLog(state);
    state.log.front().reserve(kPageHashes);
}

void DistinctHashes::endLog(State& state) const {
    const PodVector<UInt64>& page = state.log.front();
    if (!state.words.empty() || page.size() > limit) raiseAll(state, page);
    const Float64 distinct = state.words.empty() ? 0 : linearCount(state.registers());
    if (isSurelyPastLimit(distinct)) return becomeSketch(state);
    const size_t slots = std::max(kGrowth * kSlotsBeforeLog, std::bit_ceil(static_cast<size_t>(3 * distinct)));
    replayLog(state, std::exchange(state, {.words = emptyTable(slots)}));
}

void DistinctHashes::replayLog(State& state, const State& logged) const {
    for (const PodVector<UInt64>& page : logged.log) addHashes(state, page);
}

PodVector<UInt64> DistinctHashes::emptyTable(size_t slots) const {
    constexpr size_t kFewestSlots = 32;
    return {std::max(std::min(slots, std::bit_ceil(2 * limit)), kFewestSlots), 0};
}

void DistinctHashes::addNew(State& state, UInt64 hash) const {
    if (state.count == limit) {
        becomeSketch(state);
        return add(state, hash);
    }
    if (state.words.empty() && state.count < kInline) {
        state.few[state.count++] = hash;
        return;
    }
    if (state.count == kSlotsBeforeLog / 2 && state.words.size() == kSlotsBeforeLog) {
        startLog(state);
        return add(state, hash);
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

void DistinctHashes::startLog(State& state) const {
    const PodVector<UInt64> hashes = occupied(std::exchange(state, {.count = kLogged}).slots());
    state.log.emplace_front().reserve(kPageHashes);
    addHashes(state, hashes);
}

void DistinctHashes::becomeSketch(State& state) const {
    if (state.count == kSketched) return;
    State before = std::exchange(state, {.count = kSketched});
    if (before.count == kLogged) state.words = std::move(before.words);
    makeRegisters(state);
    addHashes(state, before.count == kLogged ? std::move(before.log.front()) : occupied(before.slots()));
}

}  // namespace millrace
