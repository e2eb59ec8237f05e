#pragma once

#include "base/PodVector.h"

namespace millrace {

/// Random numbers that nobody can predict, even from all the others. Thread-safe, and it keeps no state.
PodVector<UInt128> unpredictableNumbers(size_t count);

}  // namespace millrace
