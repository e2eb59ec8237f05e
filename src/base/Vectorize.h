#pragma once

namespace millrace {

enum class Vectors : char { Baseline, Avx2, Avx512 };

/// The best that Highway's run-time dispatch has chosen.
Vectors detectVectors();
inline Vectors availableVectors() {
    static const Vectors available = detectVectors();
    return available;
}

#ifdef __x86_64__
/// The baseline's own tuning would split each unaligned load and store in two.
template <class Loop>
[[gnu::target("avx2,bmi,bmi2,lzcnt,tune=haswell"), gnu::flatten]] auto withAvx2(Loop loop) {
    return loop();
}

template <class Loop>
[[gnu::target("avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2,lzcnt,tune=haswell"), gnu::flatten]] auto withAvx512(
    Loop loop) {
    return loop();
}
#endif

/// Runs a plain loop that the compiler can vectorise, built once for AVX2 and once for any processor. Capture
/// pointers by value, so that the loop need not reload them. Kernels that need shuffles or masks use Highway itself.
template <class Loop>
auto vectorized(Loop loop) {
#ifdef __x86_64__
    if (availableVectors() != Vectors::Baseline) [[likely]] {
        return withAvx2(loop);
    }
#endif
    return loop();
}

/// vectorized(), and built for AVX-512 too. That repays its compile time in long loops of pure arithmetic.
template <class Loop>
auto vectorizedWidely(Loop loop) {
#ifdef __x86_64__
    if (availableVectors() == Vectors::Avx512) return withAvx512(loop);
#endif
    return vectorized(loop);
}

}  // namespace millrace
