#pragma once

#include "base/Vectorize.h"
#include "columns/ColumnOperations.h"

namespace millrace {

/// The numbers below `count` for which `holds`, which is called on each in turn. It goes by way of flags, so that no
/// branch or address depends on an answer, and the calls can overlap. Capture by value, as for vectorized().
PodVector<UInt32> positionsWhere(size_t count, auto holds) {
    PodVector<UInt8> flags(count);
    vectorized([count, holds, out = flags.data()] {
        for (size_t i = 0; i < count; ++i) out[i] = holds(i);
    });
    return positionsOf(flags);
}

}  // namespace millrace
