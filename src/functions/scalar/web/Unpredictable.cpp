// The system's source is slow, so for many numbers it gives only keys. The numbers are then a count from 0, encrypted
// by the ten rounds of AES-128. Each round has a random key of its own, and each call has new keys.

#include "functions/scalar/web/Unpredictable.h"

#include <unistd.h>

#include "base/Error.h"

namespace millrace {
namespace {

void fillFromSystem(std::span<UInt128> numbers) {
    constexpr size_t kMostAtOnce = 256 / sizeof(UInt128);
    for (size_t at = 0; at < numbers.size(); at += kMostAtOnce) {
        if (getentropy(&numbers[at], std::min(kMostAtOnce, numbers.size() - at) * sizeof(UInt128)) != 0) {
            fail(ErrorCode::SYSTEM_ERROR, "The system gives no random bytes");
        }
    }
}

#ifdef __x86_64__
using RoundKeys = std::array<UInt128, 11>;
using OneBlock = long long __attribute__((vector_size(16)));
using TwoBlocks = long long __attribute__((vector_size(32)));

[[gnu::target("aes")]] void mix(OneBlock& state, const OneBlock& key) { state = __builtin_ia32_aesenc128(state, key); }
[[gnu::target("vaes")]] void mix(TwoBlocks& state, const TwoBlocks& key) {
    state = __builtin_ia32_aesenc256(state, key);
}

/// It writes whole vectors, into padding.
template <class Blocks>
[[gnu::always_inline]] inline void encryptCount(const RoundKeys& roundKeys, std::span<UInt128> numbers) {
    constexpr size_t kBlocks = sizeof(Blocks) / sizeof(UInt128);
    std::array<Blocks, RoundKeys().size()> keys;
    for (size_t i = 0; i < keys.size(); ++i) std::fill_n(reinterpret_cast<UInt128*>(&keys[i]), kBlocks, roundKeys[i]);
    Blocks count{};
    Blocks step{};
    for (size_t block = 0; block < kBlocks; ++block) {
        count[2 * block] = static_cast<Int64>(block);
        step[2 * block] = kBlocks;
    }
    for (size_t at = 0; at < numbers.size(); at += kBlocks, count += step) {
        Blocks state = count ^ keys[0];
        for (size_t round = 1; round < keys.size(); ++round) mix(state, keys[round]);
        std::memcpy(&numbers[at], &state, sizeof(state));
    }
}

[[gnu::target("aes")]] void encryptSingly(const RoundKeys& keys, std::span<UInt128> numbers) {
    encryptCount<OneBlock>(keys, numbers);
}
[[gnu::target("vaes")]] void encryptInPairs(const RoundKeys& keys, std::span<UInt128> numbers) {
    encryptCount<TwoBlocks>(keys, numbers);
}
#endif

}  // namespace

PodVector<UInt128> unpredictableNumbers(size_t count) {
    PodVector<UInt128> numbers(count);
#ifdef __x86_64__
    if (RoundKeys keys; count > keys.size() && __builtin_cpu_supports("aes")) {
        fillFromSystem(keys);
        __builtin_cpu_supports("vaes") ? encryptInPairs(keys, numbers) : encryptSingly(keys, numbers);
        return numbers;
    }
#endif
    fillFromSystem(numbers);
    return numbers;
}

}  // namespace millrace
