#include "base/Vectorize.h"

#include <cstdlib>
#include <string_view>

#include <hwy/targets.h>

namespace millrace {

namespace {

/// MILLRACE_VECTORS=avx2 or =baseline holds the choice to those instructions, to measure or test a lesser processor's.
[[maybe_unused]] const bool kHeld = [] {
    const char* variable = std::getenv("MILLRACE_VECTORS");
    const std::string_view most = variable != nullptr ? variable : "";
    // Of Highway's targets, a better one has a lower bit.
    if (most == "avx2") hwy::DisableTargets(HWY_AVX2 - 1);
    if (most == "baseline") hwy::DisableTargets((2 * HWY_AVX2) - 1);
    return !most.empty();
}();

}  // namespace

Vectors detectVectors() {
    const auto targets = hwy::SupportedTargets();
    if ((targets & HWY_AVX3) != 0) return Vectors::Avx512;
    return (targets & HWY_AVX2) != 0 ? Vectors::Avx2 : Vectors::Baseline;
}

}  // namespace millrace
