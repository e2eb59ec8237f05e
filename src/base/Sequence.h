#pragma once

#include <type_traits>

#include "base/Memory.h"

namespace millrace {

/// Writes `count` numbers, from `first` and each `step` more, into padded memory, and returns their end. It writes
/// whole blocks, so that a short run has no loop to mispredict, and what follows the end is overwritten.
template <class T>
T* fillPadded(T* out, size_t count, std::type_identity_t<T> first, std::type_identity_t<T> step = 0) {
    constexpr size_t kBlock = kPadding / sizeof(T);
    T* const end = out + count;
#pragma clang loop unroll(disable) vectorize(disable)
    do {
        for (size_t i = 0; i < kBlock; ++i) out[i] = first + (static_cast<T>(i) * step);
        first += static_cast<T>(kBlock) * step;
        out += kBlock;
    } while (out < end);
    return end;
}

}  // namespace millrace
