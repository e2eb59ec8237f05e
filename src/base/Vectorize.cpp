#include "base/Vectorize.h"

#include <hwy/targets.h>

namespace millrace {

bool hasWideVectors() {
    static const bool supported = (hwy::SupportedTargets() & HWY_AVX2) != 0;
    return supported;
}

}  // namespace millrace
