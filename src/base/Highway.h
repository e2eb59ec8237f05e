#pragma once

// Include this before Highway in a file that uses its run-time dispatch. Each target costs a compile of the file, so
// there are three: AVX-512, AVX2 and the baseline.
#define HWY_DISABLED_TARGETS (HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2)
#define HWY_SKIP_NON_BEST_BASELINE
