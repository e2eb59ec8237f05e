#pragma once

namespace millrace {

/// Whether Highway's run-time dispatch has chosen AVX2 or better.
bool detectWideVectors();
inline bool hasWideVectors() {
    static const bool supported = detectWideVectors();
    return supported;
}

#ifdef __x86_64__
/// The baseline's own tuning would split each unaligned load and store in two.
template <class Loop>
[[gnu::target("avx2,bmi,bmi2,lzcnt,tune=haswell"), gnu::flatten]] auto withWideVectors(Loop loop) {
    return loop();
}
#endif

/// Runs a plain loop that the compiler can vectorise, built once for AVX2 and once for any processor. Capture
/// pointers by value, so that the loop need not reload them. Kernels that need shuffles or masks use Highway itself.
template <class Loop>
auto vectorized(Loop loop) {
#ifdef __x86_64__
    if (hasWideVectors()) [[likely]] {
        return withWideVectors(loop);
    }
#endif
    return loop();
}

}  // namespace millrace
